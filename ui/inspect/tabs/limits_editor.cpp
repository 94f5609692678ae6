#include "ui/inspect/tabs/limits_editor.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <cmath>

#include "core/inspect/editing.hpp"
#include "ui/inspect/tabs/item_settings.hpp"
#include "ui/inspect/wording.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

LimitsEditor::LimitsEditor(const Workbench& bench, QAction* remove)
    : inspector_(bench.inspector),
      name_edit_(named("measurement_name", new QLineEdit)),
      quantities_(named("measurement_quantity", make_choice({}))),
      forms_(named("limits_form", make_choice({tr("No limits"), tr("Nominal"), tr("Between"), tr("At most"),
                                               tr("At least")}))),
      joint_(make_label({}, Role::Muted)),
      guard_(named("limits_guard", new QCheckBox(tr("Guard")))),
      settings_(new ItemSettings(bench)),
      remarks_(make_label({}, Role::Warning)) {
  name_edit_->setToolTip(tr("Its name in the view, the log and the report"));
  forms_->setToolTip(tr("What a part must meet to pass"));
  guard_->setToolTip(
      tr("After ISO 14253-1: a value within its uncertainty of a limit neither passes nor fails"));
  connect(guard_, &QCheckBox::clicked, this, [this](bool on) {
    if (std::optional<Tolerance> check = stored_check()) {
      check->guarded = on;
      inspector_.set_limits(name_, *check);
    }
  });
  quantities_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  joint_->setWordWrap(false);
  for (std::size_t i = 0; i < numbers_.size(); ++i) {
    numbers_[i] = named(i == 0 ? "limits_first" : "limits_second", new NumberBox(-1e9, 1e9, 3));
    numbers_[i]->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(numbers_[i], &NumberBox::valueChanged, this, [this] {
      store(static_cast<Form>(forms_->currentIndex()), numbers_[0]->value(), numbers_[1]->value());
    });
  }
  auto* remove_button = new QToolButton;
  remove_button->setDefaultAction(remove);
  // The editor stands at the panel's foot, so only a remark above the controls comes and goes without moving
  // them.
  lay_out(this, QBoxLayout::TopToBottom, 0, 6,
          {remarks_, row({name_edit_, remove_button}), settings_, row({quantities_, guard_}),
           row({forms_, numbers_[0], joint_, numbers_[1]})});

  connect(quantities_, &QComboBox::activated, this, &LimitsEditor::show_limits);
  connect(forms_, &QComboBox::activated, this, &LimitsEditor::choose_form);
  connect(name_edit_, &QLineEdit::editingFinished, this, [this] {
    if (!name_edit_->isModified()) return;
    name_edit_->setModified(false);
    const std::string typed = name_edit_->text().trimmed().toStdString();
    inspector_.edit(tr("Rename measurement"), [&](Plan& plan) { rename_item(plan, name_, typed); });
  });
}

void LimitsEditor::show_item(const std::string& name) {
  const PlanItem* item = inspector_.plan().find(name);
  const bool another = std::exchange(name_, name) != name;
  if (another || !name_edit_->isModified()) name_edit_->setText(to_qt(name));
  setVisible(item != nullptr);
  if (item == nullptr) return;
  set_locked(inspector_.editing());
  settings_->show_item(*item);

  const ItemResult* result = inspector_.run() ? inspector_.run()->inspection.find(name) : nullptr;
  const std::string shown =
      !another ? quantity() : Wording::leading_quantity(result != nullptr ? *result : judge(*item, {}));
  quantities_->clear();
  for (const Quantity& offered : item->kind().quantities) {
    const std::string_view key = offered.key;
    if (offered.role == Quantity::Role::Synonym && shown != key) continue;
    if (key == "zone_mm" && !item->request.drawing.fit && shown != key) continue;
    quantities_->addItem(result == nullptr
                             ? Wording::quantity(*item, key)
                             : tr("%1: %2").arg(Wording::quantity(*item, key), Wording::value(*result, key)),
                         to_qt(key));
  }
  quantities_->setCurrentIndex(std::max(quantities_->findData(to_qt(shown)), 0));

  QStringList remarks;
  quantities_->setToolTip(tr("Each quantity of a measurement can have its own limits"));
  if (result != nullptr) {
    if (!result->measurement.ok()) remarks << tr("Not measured: %1.").arg(to_qt(result->measurement.failure));
    if (result->verdict() == PartVerdict::Invalid)
      remarks << tr("Not judged: %1.").arg(to_qt(result->doubt()));
    if (!result->measurement.method.empty())
      quantities_->setToolTip(tr("Evaluated %1").arg(to_qt(result->measurement.method)));
    for (const std::string& warning : result->measurement.warnings)
      remarks << tr("Note: %1.").arg(to_qt(warning));
  }
  remarks_->setText(remarks.join('\n'));
  remarks_->setVisible(!remarks.isEmpty());
  if (!inspector_.editing()) show_limits();
}

void LimitsEditor::set_locked(bool locked) {
  QWidget* focused = window()->focusWidget();
  setEnabled(!locked);
  // Disabling passes the focus on, just when the limits are about to be typed.
  if (locked && isAncestorOf(focused)) passed_focus_ = {focused, window()->focusWidget()};
  if (locked) return;
  const auto [from, to] = std::exchange(passed_focus_, {});
  if (from != nullptr && to == focused) from->setFocus();
}

std::string LimitsEditor::quantity() const { return quantities_->currentData().toString().toStdString(); }

std::optional<Tolerance> LimitsEditor::stored_check() const {
  const PlanItem* item = inspector_.plan().find(name_);
  if (item == nullptr) return std::nullopt;
  const auto found = std::ranges::find(item->checks, quantity(), &Tolerance::quantity);
  return found == item->checks.end() ? std::nullopt : std::optional(*found);
}

void LimitsEditor::show_limits() {
  const Tolerance check = stored_check().value_or(Tolerance());
  Form form = check.max ? Form::AtMost : check.min ? Form::AtLeast : Form::None;
  std::array values{check.min.value_or(check.max.value_or(0)), check.max.value_or(0)};
  if (check.min && check.max) form = Form::Between;
  if (const std::optional<double> tolerance = check.even_tolerance()) {
    form = Form::AboutNominal;
    values = {check.nominal.value_or(0), *tolerance};
  }
  forms_->setCurrentIndex(static_cast<int>(form));
  const bool pair = form == Form::AboutNominal || form == Form::Between;
  joint_->setText(form == Form::Between ? tr("to") : "±");
  joint_->setVisible(pair);
  guard_->setChecked(check.guarded);
  guard_->setVisible(form != Form::None && !quantity_unit(quantity()).empty());
  const QString unit = to_qt(quantity_unit(quantity()));
  const std::array roles{form == Form::AboutNominal ? tr("Nominal value")
                         : form == Form::AtMost     ? tr("Upper limit")
                                                    : tr("Lower limit"),
                         form == Form::AboutNominal ? tr("Tolerance to either side") : tr("Upper limit")};
  for (std::size_t i = 0; i < numbers_.size(); ++i) {
    NumberBox& box = *numbers_[i];
    const QSignalBlocker quiet(box);
    box.setVisible(i == 0 ? form != Form::None : pair);
    box.setToolTip(unit.isEmpty() ? roles[i] : tr("%1, in %2").arg(roles[i], unit));
    box.setAccessibleName(roles[i]);
    if (box.decimals() != quantity_decimals(quantity())) box.setDecimals(quantity_decimals(quantity()));
    box.show_value(values[i]);
  }
}

void LimitsEditor::choose_form() {
  const PlanItem* item = inspector_.plan().find(name_);
  if (item == nullptr) return;
  const ItemResult* result = inspector_.run() ? inspector_.run()->inspection.find(name_) : nullptr;
  const double value = result != nullptr ? result->measurement.quantity(quantity()).value_or(0) : 0;
  const Quantity& chosen = item->kind().quantity(quantity());
  const Tolerance from = stored_check().value_or(suggest_check(chosen, value));
  const double low = from.min.value_or(std::min(0.0, from.max.value_or(0)));
  const double high =
      from.max.value_or(chosen.role == Quantity::Role::Share ? 100 : std::max(low, std::ceil(value)));
  const auto form = static_cast<Form>(forms_->currentIndex());
  if (form == Form::AboutNominal) {
    store(form, (low + high) / 2, (high - low) / 2);
  } else {
    store(form, form == Form::AtMost ? high : low, high);
  }
}

void LimitsEditor::store(Form form, double first, double second) {
  Tolerance check{.quantity = quantity()};
  if (form == Form::AboutNominal)
    check = {quantity(), first, first - std::abs(second), first + std::abs(second)};
  if (form == Form::Between || form == Form::AtLeast) check.min = first;
  if (form == Form::AtMost) check.max = first;
  if (form == Form::Between) {
    // One limit that is typed past the other takes it along, since the other comes next.
    const bool lower_typed = stored_check().value_or(check).min != first;
    check.min = lower_typed ? first : std::min(first, second);
    check.max = lower_typed ? std::max(first, second) : second;
  }
  check.guarded = stored_check().value_or(check).guarded;
  inspector_.set_limits(name_, check);
}

}  // namespace sheetlight::ui

#include "ui/profile/tool_editor.hpp"

#include <QComboBox>
#include <QLineEdit>
#include <algorithm>

#include "core/measure/kinds/profile_kinds.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/setting_controls.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

ToolEditor::ToolEditor()
    : quantities_(named("profile_quantity", make_choice({}))),
      limits_{named("profile_min", new QLineEdit), named("profile_max", new QLineEdit)} {
  for (QLineEdit* limit : limits_) {
    limit->setPlaceholderText(tr("None"));
    limit->setMinimumWidth(40);
    limit->setAccessibleName(limit == limits_[0] ? tr("Lower limit") : tr("Upper limit"));
    connect(limit, &QLineEdit::editingFinished, this, [this, limit] {
      if (limit->isModified()) store_limits();
    });
  }
  auto* judged = new Section(tr("Limits"));
  judged->add(tr("Quantity"), quantities_,
              tr("It is traced along the travel. Each quantity can have its own limits."));
  judged->add(tr("From"), row({limits_[0], make_caption(tr("to")), limits_[1]}),
              tr("What every profile must meet"));
  lay_out(this, QBoxLayout::TopToBottom, 0, 0, {judged});
  connect(quantities_, &QComboBox::activated, this, [this] {
    show_limits();
    emit quantity_chosen();
  });
  hide();
}

std::string ToolEditor::quantity() const { return quantities_->currentData().toString().toStdString(); }

void ToolEditor::show_item(const PlanItem* item) {
  setVisible(item != nullptr);
  if (item == nullptr) return;
  const bool another_kind = item->request.kind != item_.request.kind;
  item_ = *item;
  item_.request.profile.tool.shape = *kinds::profile_shape_of(item_.kind());
  if (another_kind) make_settings();
  controls_->refresh();
  show_limits();
}

void ToolEditor::make_settings() {
  quantities_->clear();
  for (const ProfileQuantity& each : described(item_.request.profile.tool.shape).quantities)
    quantities_->addItem(tr("%1, %2").arg(to_qt(each.label.text()), to_qt(quantity_unit(each.key))),
                         to_qt(each.key));
  if (settings_ != nullptr) {
    settings_->hide();
    settings_->deleteLater();
  }
  settings_ = new Section(tr("Settings"));
  controls_ = new SettingControls(settings_);
  for (const Binding& binding : bind_settings(item_.request)) {
    // The window takes the direction from the section that was drawn.
    if (&binding.setting() != &setting::kAlong) controls_->add(*settings_, binding);
  }
  layout()->addWidget(settings_);
  connect(controls_, &SettingControls::refused, this, &ToolEditor::refused);
  connect(controls_, &SettingControls::edited, this,
          [this] { emit request_edited(MeasureRequest(item_.request)); });
}

void ToolEditor::show_limits() {
  const auto check = std::ranges::find(item_.checks, quantity(), &Tolerance::quantity);
  const Tolerance shown = check == item_.checks.end() ? Tolerance() : *check;
  for (const auto& [line, value] : {std::pair(limits_[0], shown.min), std::pair(limits_[1], shown.max)})
    line->setText(value ? number_text(*value, quantity_decimals(quantity())) : QString());
}

void ToolEditor::store_limits() {
  Tolerance check{.quantity = quantity()};
  for (const auto& [line, value] : {std::pair(limits_[0], &check.min), std::pair(limits_[1], &check.max)}) {
    const QString typed = line->text().trimmed();
    line->setModified(false);
    *value = read_number(typed);
    if (*value || typed.isEmpty()) continue;
    show_limits();
    emit refused(tr("The limit is \"%1\", but must be a number.").arg(typed));
    return;
  }
  emit limits_edited(check);
}

}  // namespace sheetlight::ui

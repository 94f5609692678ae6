#include "ui/widgets/setting_controls.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <algorithm>
#include <cmath>

#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

namespace {

/// A spin box needs ends. These are beyond any length or count that is typed.
constexpr double kLargestTyped = 1e9;

class NarrowField final : public QLineEdit {
 public:
  [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }
};

int decimals_of(const Binding& binding) {
  return binding.type() == Binding::Type::Whole ? 0 : binding.setting().decimals;
}

}  // namespace

QString SettingControls::tooltip(const Setting& setting) {
  const QString help = to_qt(setting.help.text());
  return setting.unit.empty() ? help : tr("%1 (%2)").arg(help, to_qt(setting.unit));
}

void add_row(Section& section, const Setting& setting, QWidget* control) {
  section.add(to_qt(setting.label.text()), control, SettingControls::tooltip(setting));
}

QString SettingControls::unit_of(const Setting& setting) const {
  return to_qt(setting.unit).replace(to_qt(kTravelUnit), travel_unit_);
}

void SettingControls::add(Section& section, const Bindings& bindings) {
  for (const Binding& binding : bindings) add(section, binding);
}

QWidget* SettingControls::add(Section& section, const Binding& binding) {
  const Setting& setting = binding.setting();
  QWidget* control = make(binding);
  if (binding.type() == Binding::Type::Switch) {
    section.add(control);
    return control;
  }
  const QString name = to_qt(setting.label.text());
  section.add(name, control, tooltip(setting));
  if (qobject_cast<QLineEdit*>(control) == nullptr || setting.unit.empty()) return control;
  // A line of text has no room for the unit behind its number.
  auto* label = static_cast<QLabel*>(section.form()->labelForField(control));
  showers_.emplace_back([this, label, name, &setting] {
    const QString unit = unit_of(setting);
    label->setText(unit.isEmpty() ? name : tr("%1, %2").arg(name, unit));
  })();
  return control;
}

QWidget* SettingControls::make(const Binding& binding) {
  QWidget* control = nullptr;
  switch (binding.type()) {
    case Binding::Type::Switch: control = make_switch(binding); break;
    case Binding::Type::Choice: control = make_choices(binding); break;
    case Binding::Type::Path: control = make_path(binding); break;
    case Binding::Type::Text: control = make_line(binding); break;
    case Binding::Type::Whole:
    case Binding::Type::Number:
      // Boxes stand for "unset" by zeros, so where zero is refused a line of text holds the numbers.
      control = binding.optional() && (binding.count() == 0 || !binding.setting().range.zero_allowed)
                    ? make_line(binding)
                    : make_numbers(binding);
      break;
  }
  control->setObjectName(to_qt(binding.setting().key()));
  control->setToolTip(tooltip(binding.setting()));
  showers_.back()();
  return control;
}

void SettingControls::refresh() const {
  for (const auto& show : showers_) show();
}

void SettingControls::store(const Binding& binding, const QString& typed,
                            const std::function<Json()>& value) {
  const Json before = binding.get();
  try {
    binding.set(value());
  } catch (const Error& error) {
    if (binding.get() != before) binding.set(before);
    refresh();
    emit refused(
        tr("%1 is \"%2\", but %3.").arg(to_qt(mention(binding.setting())), typed, to_qt(error.what())));
    return;
  }
  refresh();
  emit edited();
}

QWidget* SettingControls::make_switch(const Binding& binding) {
  auto* box = new QCheckBox(to_qt(binding.setting().label.text()));
  connect(box, &QCheckBox::clicked, this, [=, this](bool on) { store(binding, {}, [on] { return on; }); });
  showers_.emplace_back([=] { box->setChecked(binding.get() == Json(true)); });
  return box;
}

QWidget* SettingControls::make_choices(const Binding& binding) {
  QComboBox* box = make_choice({});
  if (binding.optional()) box->addItem(to_qt(binding.setting().unset.text()));
  for (const SettingChoice& choice : binding.setting().choices)
    box->addItem(to_qt(choice.label.text()), choice.word);
  connect(box, &QComboBox::activated, this, [=, this] {
    const QString word = box->currentData().toString();
    store(binding, word, [&] { return word.isEmpty() ? Json() : Json(word.toStdString()); });
  });
  showers_.emplace_back([=] {
    const Json value = binding.get();
    box->setCurrentIndex(value.is_null() ? 0 : box->findData(to_qt(value.text())));
  });
  return box;
}

QWidget* SettingControls::make_numbers(const Binding& binding) {
  const SettingRange& range = binding.setting().range;
  std::vector<NumberBox*> boxes(std::max<std::size_t>(binding.count(), 1));
  for (NumberBox*& box : boxes) {
    box = new NumberBox(std::max(range.lowest, -kLargestTyped), std::min(range.highest, kLargestTyped),
                        decimals_of(binding));
  }
  for (NumberBox* box : boxes) {
    connect(box, &NumberBox::valueChanged, this, [=, this] {
      std::string text;
      for (const NumberBox* each : boxes) text += fmt::format("{}{}", text.empty() ? "" : ",", each->value());
      const bool unset = binding.optional() &&
                         std::ranges::all_of(boxes, [](const NumberBox* each) { return each->value() == 0; });
      store(binding, box->cleanText(), [&] { return unset ? Json() : binding.parse(text); });
    });
  }
  showers_.emplace_back([=, this] {
    const Json value = binding.get();
    const QString unit = unit_of(binding.setting());
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      const QString suffix = unit.isEmpty() || unit == "°" ? unit : " " + unit;
      if (boxes[i]->suffix() != suffix) boxes[i]->setSuffix(suffix);
      boxes[i]->show_value(value.is_null() ? 0 : (value.is_array() ? value.at(i) : value).number());
    }
  });
  if (boxes.size() == 1) return boxes.front();
  QWidget* all = row({}, 0, 4);
  for (NumberBox* box : boxes) all->layout()->addWidget(box);
  return all;
}

QWidget* SettingControls::make_line(const Binding& binding) {
  auto* line = new NarrowField;
  const Setting& setting = binding.setting();
  line->setPlaceholderText(to_qt(setting.unset.empty() ? std::string(setting.shape) : setting.unset.text()));
  connect(line, &QLineEdit::editingFinished, this, [=, this] {
    if (!line->isModified()) return;
    line->setModified(false);
    const QString typed = line->text().trimmed();
    store(binding, typed, [&]() -> Json {
      if (typed.isEmpty() && binding.optional()) return {};
      if (binding.repeated()) {
        Json texts = Json::array();
        for (const QString& text : typed.split(',', Qt::SkipEmptyParts))
          texts.push(text.trimmed().toStdString());
        return texts;
      }
      // A number may be typed with a decimal comma.
      const std::optional<double> number =
          binding.type() == Binding::Type::Text || binding.count() > 0 ? std::nullopt : read_number(typed);
      return binding.parse(number ? fmt::format("{}", *number) : typed.toStdString());
    });
  });
  showers_.emplace_back([=] {
    const Json value = binding.get();
    QStringList texts;
    if (value.is_number()) texts << number_text(value.number(), decimals_of(binding));
    if (value.is_text()) texts << to_qt(value.text());
    if (value.is_array()) {
      for (const Json& item : value.items()) texts << to_qt(item.is_text() ? item.text() : item.dump());
    }
    if (!line->isModified()) line->setText(texts.join(", "));
  });
  return line;
}

QWidget* SettingControls::make_path(const Binding& binding) {
  QPushButton* choose = make_button({});
  choose->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  const auto asking = [=, this](Path (*ask)(QWidget*, const QString&)) {
    return [=, this] {
      const Path chosen = ask(choose, to_qt(binding.setting().label.text()));
      if (!chosen.empty()) store(binding, {}, [&] { return chosen.string(); });
    };
  };
  if (const std::string_view shape = binding.setting().shape; shape == "SOURCE") {
    auto* menu = new QMenu(choose);
    menu->addAction(tr("Folder of pictures…"), this, asking(ask_folder));
    menu->addAction(tr("Recording or video…"), this, asking(ask_recording));
    choose->setMenu(menu);
  } else if (shape == "FILE") {
    connect(choose, &QPushButton::clicked, this, asking([](QWidget* parent, const QString& title) {
              return ask_file_to_open(parent, title, tr("All files (*)"));
            }));
  } else {
    connect(choose, &QPushButton::clicked, this, asking(shape == "FOLDER" ? ask_folder : ask_picture));
  }
  QToolButton* clear = make_tool("close", {}, tr("Clear"));
  connect(clear, &QToolButton::clicked, this,
          [=, this] { store(binding, {}, [&] { return binding.optional() ? Json() : Json(""); }); });
  QWidget* both = row({choose, clear}, 0, 2);
  showers_.emplace_back([=] {
    const Json value = binding.get();
    const QString name = value.is_null() ? QString() : path_text(value.text());
    choose->setText(name.isEmpty() ? tr("Choose…") : QFileInfo(name).fileName().replace("&", "&&"));
    clear->setVisible(!name.isEmpty());
  });
  return both;
}

}  // namespace sheetlight::ui

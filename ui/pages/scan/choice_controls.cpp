#include "ui/pages/scan/choice_controls.hpp"

#include <QCheckBox>
#include <QFileInfo>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>

#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

class NarrowField final : public QLineEdit {
 public:
  [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }
};

}  // namespace

ChoiceControls::ChoiceControls(Session& session, QWidget& owner) : session_(session), owner_(owner) {
  for (const auto changed : {&Session::choices_changed, &Session::state_changed})
    QObject::connect(&session_, changed, &owner_, [this] { follow_session(); });
}

void ChoiceControls::edit(const std::function<void(ScanChoices&)>& change) {
  ScanChoices choices = session_.choices();
  change(choices);
  session_.set_choices(choices);
}

void ChoiceControls::follow_session() const {
  ScanChoices choices = session_.choices();
  for (const auto& show : showers_) show(choices);
}

QWidget* ChoiceControls::optional_box(const QString& none, int decimals,
                                      const std::function<std::optional<double>(ScanChoices&)>& get,
                                      const std::function<void(ScanChoices&, std::optional<double>)>& set) {
  auto* box = new NarrowField;
  box->setPlaceholderText(none);
  QObject::connect(box, &QLineEdit::editingFinished, &owner_, [=, this] {
    if (!box->isModified()) return;
    box->setModified(false);
    const std::optional<double> value = read_number(box->text());
    edit([&](ScanChoices& choices) {
      if (value || box->text().trimmed().isEmpty()) set(choices, value);
    });
  });
  on_change([=](ScanChoices& choices) {
    const std::optional<double> value = get(choices);
    if (!box->isModified()) box->setText(value ? number_text(*value, decimals) : QString());
  });
  return box;
}

QWidget* ChoiceControls::check_box(const QString& text, const QString& tooltip, const Field<bool>& field) {
  auto* box = new QCheckBox(text);
  box->setToolTip(tooltip);
  QObject::connect(box, &QCheckBox::clicked, &owner_,
                   [this, field](bool on) { edit([&](ScanChoices& choices) { field(choices) = on; }); });
  on_change([=](ScanChoices& choices) { box->setChecked(field(choices)); });
  return box;
}

QWidget* ChoiceControls::path(const QString& title, PathKind kind, const Field<std::string>& field) {
  QPushButton* choose = make_button({});
  choose->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  const auto asking = [=, this](Path (*ask)(QWidget*, const QString&)) {
    return [=, this] {
      const Path chosen = ask(&owner_, title);
      if (!chosen.empty()) edit([&](ScanChoices& choices) { field(choices) = chosen.string(); });
    };
  };
  if (kind == PathKind::Source) {
    auto* menu = new QMenu(choose);
    menu->addAction(tr("Folder of pictures…"), &owner_, asking(ask_folder));
    menu->addAction(tr("Recording or video…"), &owner_, asking(ask_recording));
    choose->setMenu(menu);
  } else {
    QObject::connect(choose, &QPushButton::clicked, &owner_,
                     asking(kind == PathKind::Folder ? ask_folder : ask_picture));
  }
  QToolButton* clear = make_tool("close", {}, tr("Use none"));
  QObject::connect(clear, &QToolButton::clicked, &owner_,
                   [this, field] { edit([&](ScanChoices& choices) { field(choices).clear(); }); });
  on_change([=](ScanChoices& choices) {
    const QString name = path_text(field(choices));
    choose->setText(name.isEmpty() ? tr("Choose…") : QFileInfo(name).fileName().replace("&", "&&"));
    clear->setVisible(!name.isEmpty());
  });
  return row({choose, clear}, 0, 2);
}

}  // namespace sheetlight::ui

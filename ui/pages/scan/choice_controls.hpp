#pragma once

#include <QComboBox>
#include <QCoreApplication>
#include <functional>
#include <type_traits>
#include <vector>

#include "ui/session/session.hpp"
#include "ui/widgets/controls.hpp"

namespace sheetlight::ui {

/// A source is a folder, a recording or a video.
enum class PathKind { Picture, Folder, Source };

/// Makes controls that each show and change one of the session's ScanChoices. A `field` takes the choices and
/// returns a reference to that one.
class ChoiceControls {
  Q_DECLARE_TR_FUNCTIONS(ChoiceControls)

 public:
  template <class Value>
  using Field = std::function<Value&(ScanChoices&)>;

  /// `owner` holds the controls and this object.
  ChoiceControls(Session& session, QWidget& owner);

  void edit(const std::function<void(ScanChoices&)>& change);
  /// `show` is called whenever the choices or the session's state change, and by follow_session().
  void on_change(std::function<void(ScanChoices&)> show) { showers_.push_back(std::move(show)); }
  void follow_session() const;

  template <class AnyField>
  NumberBox* number(NumberBox* box, AnyField field) {
    QObject::connect(box, &NumberBox::valueChanged, &owner_, [this, field](double value) {
      edit([&](ScanChoices& choices) { field(choices) = static_cast<ValueOf<AnyField>>(value); });
    });
    on_change([=](ScanChoices& choices) { box->show_value(field(choices)); });
    return box;
  }

  /// Reads `none` while it is left empty.
  template <class AnyField>
  QWidget* optional_number(const QString& none, double lowest, double highest, AnyField field) {
    using Number = typename ValueOf<AnyField>::value_type;
    return optional_box(
        none, std::is_integral_v<Number> ? 0 : 2,
        [field](ScanChoices& choices) { return std::optional<double>(field(choices)); },
        [=](ScanChoices& choices, std::optional<double> value) {
          field(choices).reset();
          if (value) field(choices) = static_cast<Number>(std::clamp(*value, lowest, highest));
        });
  }

  /// `names` are in the order of the field's enumeration.
  template <class AnyField>
  QWidget* choice(const QStringList& names, AnyField field) {
    QComboBox* box = make_choice(names);
    QObject::connect(box, &QComboBox::activated, &owner_, [this, field](int index) {
      edit([&](ScanChoices& choices) { field(choices) = static_cast<ValueOf<AnyField>>(index); });
    });
    on_change([=](ScanChoices& choices) { box->setCurrentIndex(static_cast<int>(field(choices))); });
    return box;
  }

  QWidget* check_box(const QString& text, const QString& tooltip, const Field<bool>& field);
  /// `title` is the file dialog's.
  QWidget* path(const QString& title, PathKind kind, const Field<std::string>& field);

 private:
  template <class AnyField>
  using ValueOf = std::remove_reference_t<std::invoke_result_t<AnyField, ScanChoices&>>;

  QWidget* optional_box(const QString& none, int decimals,
                        const std::function<std::optional<double>(ScanChoices&)>& get,
                        const std::function<void(ScanChoices&, std::optional<double>)>& set);

  Session& session_;
  QWidget& owner_;
  std::vector<std::function<void(ScanChoices&)>> showers_;
};

}  // namespace sheetlight::ui

#include "ui/widgets/controls.hpp"

#include <QAction>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>
#include <QWheelEvent>

#include "ui/widgets/style/icons.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

template <class Control>
void explain(Control* control, const QString& reason) {
  constexpr const char* kOwnTip = "own_tooltip";
  const QVariant own = control->property(kOwnTip);
  if (!reason.isEmpty()) {
    if (!own.isValid()) control->setProperty(kOwnTip, control->toolTip());
    control->setToolTip(reason);
  } else if (own.isValid()) {
    control->setToolTip(own.toString());
    control->setProperty(kOwnTip, {});
  }
  control->setEnabled(reason.isEmpty());
}

/// Scrolling a panel must not change the choices that pass under the pointer.
class Choice final : public QComboBox {
 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

}  // namespace

NumberBox::NumberBox(double lowest, double highest, int decimals, const QString& unit, QWidget* parent)
    : QDoubleSpinBox(parent) {
  setDecimals(decimals);
  setRange(lowest, highest);
  if (!unit.isEmpty()) setSuffix(unit == QStringLiteral("°") ? unit : " " + unit);
  if (decimals > 0) setStepType(AdaptiveDecimalStepType);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  setButtonSymbols(NoButtons);
  setKeyboardTracking(false);
  setCorrectionMode(CorrectToNearestValue);
  setFocusPolicy(Qt::StrongFocus);
}

void NumberBox::show_value(double value) {
  // Answers arrive while the next number is being typed, and must not wipe it.
  if (textFromValue(value) == textFromValue(this->value())) return;
  const QSignalBlocker quiet(this);
  setValue(value);
}

QString NumberBox::localised(QString text) const {
  if (text == specialValueText()) return text;
  const qsizetype end = text.endsWith(suffix()) ? text.size() - suffix().size() : text.size();
  for (qsizetype i = text.startsWith(prefix()) ? prefix().size() : 0; i < end; ++i) {
    if (text[i] == '.' || text[i] == ',') text[i] = locale().decimalPoint().front();
  }
  return text;
}

QValidator::State NumberBox::validate(QString& text, int& position) const {
  text = localised(text);
  return QDoubleSpinBox::validate(text, position);
}

double NumberBox::valueFromText(const QString& text) const {
  return QDoubleSpinBox::valueFromText(localised(text));
}

QSize NumberBox::minimumSizeHint() const {
  return {fontMetrics().horizontalAdvance('0') * 8, fontMetrics().height() + 11};
}

QSize NumberBox::sizeHint() const {
  return minimumSizeHint() + QSize(fontMetrics().horizontalAdvance(suffix()) + 8, 0);
}

void NumberBox::wheelEvent(QWheelEvent* event) {
  if (hasFocus()) {
    QDoubleSpinBox::wheelEvent(event);
  } else {
    event->ignore();
  }
}

Section::Section(const QString& heading, bool open, QWidget* parent)
    : QWidget(parent), header_(new QToolButton), form_(new QFormLayout) {
  header_->setText(heading);
  header_->setCheckable(true);
  header_->setFocusPolicy(Qt::TabFocus);
  header_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  header_->setIconSize({14, 14});
  header_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  set_role(header_, Role::Heading);

  auto* body = new QWidget;
  body->setLayout(form_);
  form_->setContentsMargins(2, 2, 0, 8);
  form_->setSpacing(6);
  form_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  column->addWidget(header_);
  column->addWidget(body);

  const auto unfold = [this, body](bool shown) {
    header_->setIcon(icon(shown ? "down" : "next", Colour::MutedText));
    body->setVisible(shown);
  };
  connect(header_, &QToolButton::toggled, this, unfold);
  set_open(open);
  unfold(open);
}

void Section::add(const QString& label, QWidget* field, const QString& tooltip) {
  auto* name = make_label(label, Role::Muted);
  name->setWordWrap(false);
  name->setBuddy(field);
  name->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 12);  // lines up one section with the next
  if (!tooltip.isEmpty()) {
    name->setToolTip(tooltip);
    field->setToolTip(tooltip);
  }
  field->setAccessibleName(label);
  form_->addRow(name, field);
}

void Section::add(QWidget* field) { form_->addRow(field); }

void Section::set_open(bool open) { header_->setChecked(open); }

void show_form_row(const QFormLayout& form, QWidget* field, bool shown) {
  field->setVisible(shown);
  if (QWidget* label = form.labelForField(field)) label->setVisible(shown);
}

QLabel* make_label(const QString& text, Role role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setWordWrap(true);
  if (role == Role::PassBadge || role == Role::WarningBadge || role == Role::FailBadge)
    label->setAlignment(Qt::AlignCenter);
  set_role(label, role);
  return label;
}

QPushButton* make_button(const QString& text, const QString& icon_name, Role role) {
  auto* button = new QPushButton(text);
  if (!icon_name.isEmpty())
    button->setIcon(icon(icon_name, role == Role::Primary ? Colour::OnAccent : Colour::Text));
  if (!text.isEmpty()) button->setIconSize({20, 16});
  button->setFocusPolicy(Qt::TabFocus);
  set_role(button, role);
  return button;
}

QComboBox* make_choice(const QStringList& choices) {
  auto* box = new Choice;
  box->addItems(choices);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(6);
  box->setFocusPolicy(Qt::StrongFocus);
  return box;
}

QWidget* make_scrolling(QWidget* content) {
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setWidgetResizable(true);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setFocusPolicy(Qt::NoFocus);
  area->setWidget(content);
  content->setAutoFillBackground(false);
  area->viewport()->setAutoFillBackground(false);
  return area;
}

void set_unavailable(QWidget* control, const QString& reason) { explain(control, reason); }

void set_unavailable(QAction* action, const QString& reason) {
  explain(action, reason);
  action->setStatusTip(reason);
}

}  // namespace sheetlight::ui

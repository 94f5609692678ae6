#include "ui/widgets/style/theme.hpp"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QWidget>
#include <array>

#include "ui/widgets/style/icons.hpp"

namespace sheetlight::ui {
namespace {

struct Swatch {
  const char* name;
  QRgb light;
  QRgb dark;
};

// In the order of Colour.
constexpr std::array<Swatch, 13> kSwatches{{
    {"window", 0xeef0f4, 0x14171c},
    {"panel", 0xfafbfc, 0x1c2027},
    {"field", 0xffffff, 0x12151a},
    {"canvas", 0xe2e6ec, 0x0d0f13},
    {"border", 0xd0d5dd, 0x313743},
    {"text", 0x1b212b, 0xe3e7ee},
    {"muted", 0x5f6977, 0x939dad},
    {"accent", 0x1665d8, 0x5aa2ff},
    {"onaccent", 0xffffff, 0x0b1220},
    {"pass", 0x137f46, 0x46cf8b},
    {"warning", 0xa66300, 0xf2b544},
    {"fail", 0xc92f2f, 0xff7069},
    {"laser", 0xe8362b, 0xff5a4d},
}};

// In the order of Role.
constexpr std::array kRoleNames{"plain",     "title",   "heading", "muted",     "figure",
                                "pass",      "warning", "fail",    "passbadge", "warningbadge",
                                "failbadge", "primary", "card"};

constexpr const char* kStyleSheet = R"(
QToolTip { background: @panel; color: @text; border: 1px solid @border; padding: 5px; }
QMenuBar { background: @panel; border-bottom: 1px solid @border; padding: 1px 4px; }
QMenuBar::item { padding: 4px 9px; border-radius: 4px; background: transparent; }
QMenuBar::item:selected { background: @hover; }
QStatusBar { background: @panel; border-top: 1px solid @border; }
QStatusBar::item { border: none; }
QSplitter::handle { background: @border; }
QPushButton { background: @button; border: 1px solid @border; border-radius: 5px; padding: 5px 12px; min-height: 16px; }
QPushButton:hover { background: @hover; }
QPushButton:focus { border-color: @accent; outline: none; }
QPushButton:pressed, QPushButton:checked { background: @chosen; border-color: @accent; }
QPushButton:disabled { color: @disabled; background: transparent; }
QPushButton[role=primary]:enabled { background: @accent; border-color: @accent; color: @onaccent; }
QPushButton[role=primary] { font-weight: bold; }
QPushButton[role=primary]:enabled:hover { background: @bright; }
QPushButton[role=primary]:enabled:focus { border-color: @text; }
QToolButton { background: transparent; border: 1px solid transparent; border-radius: 5px; padding: 3px; }
QToolButton:hover { background: @hover; }
QToolButton:focus { border-color: @accent; }
QToolButton:pressed, QToolButton:checked { background: @chosen; }
QToolButton:disabled { color: @disabled; }
QToolButton::menu-indicator { image: none; }
QToolButton[role=heading] { font-weight: bold; background: transparent; padding: 3px 0; }
QLineEdit { background: @field; border: 1px solid @border; border-radius: 5px; padding: 3px 5px; }
QLineEdit:focus { border-color: @accent; }
QLineEdit:disabled { color: @disabled; background: transparent; }
QAbstractSpinBox { background: @field; border: 1px solid @border; border-radius: 5px; padding: 3px 4px; }
QAbstractSpinBox:focus { border-color: @accent; }
QAbstractSpinBox:disabled { color: @disabled; background: transparent; }
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { width: 0; border: none; }
QListView, QTreeView, QTableView, QTextEdit, QPlainTextEdit {
  background: @field; border: 1px solid @border; border-radius: 5px; outline: none;
  selection-background-color: @chosen; selection-color: @text; gridline-color: @border; }
QListView::item, QTreeView::item { padding: 3px 2px; }
QListView::item:selected, QTreeView::item:selected { background: @chosen; color: @text; }
QHeaderView { background: transparent; }
QHeaderView::section { background: transparent; color: @muted; border: none; border-bottom: 1px solid @border; padding: 4px 5px; }
QTabWidget::pane { border: none; border-top: 1px solid @border; top: -1px; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { color: @muted; padding: 6px 10px; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QGroupBox { border: none; margin-top: 20px; font-weight: bold; }
QProgressBar { background: @border; border: none; border-radius: 3px; max-height: 6px; color: transparent; }
QProgressBar::chunk { background: @accent; border-radius: 3px; }
QSlider { min-height: 18px; }
QSlider::groove:horizontal { background: @border; height: 4px; border-radius: 2px; }
QSlider::sub-page:horizontal:enabled { background: @accent; border-radius: 2px; }
QSlider::handle:horizontal { background: @accent; width: 14px; margin: -5px 0; border-radius: 7px; }
QSlider::handle:horizontal:disabled { background: @disabled; }
QScrollBar { background: transparent; width: 10px; height: 10px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 6px; }
QScrollBar::handle:hover { background: @muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
QLabel[role=title] { font-size: @large; font-weight: bold; }
QLabel[role=heading] { font-weight: bold; }
QLabel[role=figure] { font-size: @large; }
QLabel[role=muted] { color: @muted; }
QLabel[role=pass] { color: @pass; }
QLabel[role=warning] { color: @warning; }
QLabel[role=fail] { color: @fail; }
QLabel[role=passbadge], QLabel[role=warningbadge], QLabel[role=failbadge] {
  color: @onaccent; font-size: @huge; font-weight: bold; border-radius: 8px; padding: 8px 16px; }
QLabel[role=passbadge] { background: @pass; }
QLabel[role=warningbadge] { background: @warning; font-size: @large; }
QLabel[role=failbadge] { background: @fail; }
QFrame[role=card] { background: @panel; border: 1px solid @border; border-radius: 8px; }
)";

Theme theme_in_use = Theme::Dark;

QColor blend(Colour ground, Colour tint, float share) {
  const QColor a = colour(ground);
  const QColor b = colour(tint);
  const auto mix = [share](float from, float to) { return from + (to - from) * share; };
  return QColor::fromRgbF(mix(a.redF(), b.redF()), mix(a.greenF(), b.greenF()), mix(a.blueF(), b.blueF()));
}

QColor disabled_text() { return blend(Colour::Panel, Colour::MutedText, 0.65F); }

/// Draws the controls for which a style sheet would need picture files.
class FlatStyle final : public QProxyStyle {
 public:
  FlatStyle() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    if (element == PE_FrameFocusRect) return;
    const bool round = element == PE_IndicatorRadioButton;
    if (!round && element != PE_IndicatorCheckBox && element != PE_IndicatorItemViewItemCheck) {
      QProxyStyle::drawPrimitive(element, option, painter, widget);
      return;
    }
    const bool on = option->state.testFlag(State_On);
    const QColor mark = option->state.testFlag(State_Enabled) ? colour(Colour::Accent) : disabled_text();
    const QColor edge = on ? mark : disabled_text();
    draw_box(*painter, option->rect, on ? mark : colour(Colour::Field),
             option->state.testFlag(State_HasFocus) ? colour(Colour::Text) : edge, round ? 8 : 3);
    if (on) icon("check", Colour::OnAccent).paint(painter, option->rect.adjusted(1, 1, -1, -1));
  }

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                          const QWidget* widget) const override {
    if (control != CC_ComboBox) {
      QProxyStyle::drawComplexControl(control, option, painter, widget);
      return;
    }
    const bool enabled = option->state.testFlag(State_Enabled);
    draw_box(*painter, option->rect, colour(Colour::Field, enabled ? 255 : 0),
             colour(option->state.testFlag(State_HasFocus) ? Colour::Accent : Colour::Border), 5);
    const QRect arrow(option->rect.right() - 19, option->rect.center().y() - 6, 14, 14);
    icon("down", Colour::MutedText)
        .paint(painter, arrow, Qt::AlignCenter, enabled ? QIcon::Normal : QIcon::Disabled);
  }

  QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                         const QWidget* widget) const override {
    const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    return type == CT_ComboBox ? QSize(size.width() + 6, option->fontMetrics.height() + 11) : size;
  }

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* result) const override {
    if (hint == SH_ComboBox_Popup || hint == SH_DialogButtonBox_ButtonsHaveIcons ||
        hint == SH_EtchDisabledText || hint == SH_UnderlineShortcut) {
      return 0;
    }
    return QProxyStyle::styleHint(hint, option, widget, result);
  }

 private:
  static void draw_box(QPainter& painter, const QRect& box, const QColor& fill, const QColor& edge,
                       double radius) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(edge);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.restore();
  }
};

QPalette make_palette() {
  QPalette palette(colour(Colour::Panel), colour(Colour::Panel));
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, colour(Colour::Text));
    palette.setColor(QPalette::Disabled, role, disabled_text());
  }
  palette.setColor(QPalette::Base, colour(Colour::Field));
  palette.setColor(QPalette::AlternateBase, colour(Colour::Window));
  palette.setColor(QPalette::ToolTipBase, colour(Colour::Panel));
  palette.setColor(QPalette::Mid, colour(Colour::Border));
  palette.setColor(QPalette::PlaceholderText, colour(Colour::MutedText));
  palette.setColor(QPalette::Highlight, colour(Colour::Accent));
  palette.setColor(QPalette::HighlightedText, colour(Colour::OnAccent));
  palette.setColor(QPalette::Link, colour(Colour::Accent));
  return palette;
}

QString make_style_sheet() {
  QString sheet = kStyleSheet;
  for (std::size_t i = 0; i < kSwatches.size(); ++i) {
    sheet.replace(QString("@") + kSwatches[i].name, colour(static_cast<Colour>(i)).name());
  }
  const double points = QApplication::font().pointSizeF();
  return sheet.replace("@button", blend(Colour::Panel, Colour::Text, 0.04F).name())
      .replace("@hover", blend(Colour::Panel, Colour::Text, 0.1F).name())
      .replace("@chosen", blend(Colour::Panel, Colour::Accent, 0.2F).name())
      .replace("@bright", blend(Colour::Accent, Colour::Text, 0.2F).name())
      .replace("@disabled", disabled_text().name())
      .replace("@large", QString("%1pt").arg(qRound(points * 1.45)))
      .replace("@huge", QString("%1pt").arg(qRound(points * 2.6)));
}

}  // namespace

void apply_theme(Theme theme) {
  theme_in_use = theme;
  if (qApp->styleSheet().isEmpty()) QApplication::setStyle(new FlatStyle);
  QApplication::setPalette(make_palette());
  qApp->setStyleSheet(make_style_sheet());
  for (QWidget* widget : QApplication::allWidgets()) widget->update();
}

Theme current_theme() { return theme_in_use; }

QColor colour(Colour name) {
  const Swatch& swatch = kSwatches.at(static_cast<std::size_t>(name));
  return {theme_in_use == Theme::Light ? swatch.light : swatch.dark};
}

QColor colour(Colour name, int alpha) {
  QColor result = colour(name);
  result.setAlpha(alpha);
  return result;
}

void set_role(QWidget* widget, Role role) {
  const QString name = kRoleNames.at(static_cast<std::size_t>(role));
  if (widget->property("role").toString() == name) return;
  widget->setProperty("role", name);
  if (!widget->testAttribute(Qt::WA_WState_Polished)) return;
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
  QEvent restyled(QEvent::StyleChange);  // without it a label loses its padding
  QApplication::sendEvent(widget, &restyled);
}

}  // namespace sheetlight::ui

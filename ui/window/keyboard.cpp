#include "ui/window/keyboard.hpp"

#include <QAbstractSpinBox>
#include <QAction>
#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPointer>

namespace sheetlight::ui {
namespace {

/// Unlike QWidget::isAncestorOf(), it also counts the field's context menu.
bool belongs_to(const QObject* part, const QWidget& field) {
  while (part != nullptr && part != &field) part = part->parent();
  return part != nullptr;
}

class TypingFilter final : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* watched, QEvent* event) override {
    const QEvent::Type type = event->type();
    const bool acts =
        type == QEvent::Shortcut ||
        (watched->isWidgetType() && (type == QEvent::MouseButtonPress || type == QEvent::Close));
    QWidget* field = acts ? QApplication::focusWidget() : nullptr;
    if (field == nullptr || belongs_to(watched, *field)) return false;
    const QPointer<QObject> alive(watched);
    if (auto* box = qobject_cast<QAbstractSpinBox*>(field)) box->interpretText();
    if (auto* line = qobject_cast<QLineEdit*>(field); line != nullptr && line->isModified())
      emit line->editingFinished();
    return alive.isNull();
  }
};

class DialogKeyFilter final : public QObject {
 public:
  explicit DialogKeyFilter(QAction& action) : QObject(&action), action_(action) {}

  bool eventFilter(QObject* watched, QEvent* event) override {
    // A key that served as a shortcut is never pressed in a widget.
    if (event->type() != QEvent::KeyPress || !watched->isWidgetType()) return false;
    if (QKeySequence(static_cast<QKeyEvent*>(event)->keyCombination()) != action_.shortcut()) return false;
    action_.trigger();
    return true;
  }

 private:
  QAction& action_;
};

}  // namespace

void take_typing_before_actions(QObject& owner) { qApp->installEventFilter(new TypingFilter(&owner)); }

void reach_from_dialogs(QAction& action) { qApp->installEventFilter(new DialogKeyFilter(action)); }

}  // namespace sheetlight::ui

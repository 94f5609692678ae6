#pragma once

class QAction;
class QObject;

/// Habits of the keyboard that hold in every window and dialog, for as long as the argument lives.
namespace sheetlight::ui {

/// A field reports what was typed on Enter or when it loses the focus, but neither a shortcut nor a click on
/// a button moves the focus. With this the field reports first, so that an action uses the value in view.
void take_typing_before_actions(QObject& owner);

/// Lets the action's shortcut, a single key, work from a dialog too.
void reach_from_dialogs(QAction& action);

}  // namespace sheetlight::ui

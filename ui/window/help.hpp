#pragma once

#include <QString>

class QMenuBar;
class QWidget;

/// The Help menu's windows. They are not modal, so that they can be followed while working.
namespace sheetlight::ui {

/// `page` is a file of docs/, which is built into the program. It may name a heading, as a link does.
void show_manual(QWidget* parent, const QString& page);

/// Every shortcut of the menus, and what the mouse does.
void show_keys(QWidget* parent, const QMenuBar& menus);

}  // namespace sheetlight::ui

#include <QCoreApplication>
#include <QMenu>
#include <QMenuBar>
#include <QTextBrowser>

#include "ui/widgets/parts.hpp"
#include "ui/widgets/side_window.hpp"
#include "ui/window/help.hpp"

namespace sheetlight::ui {
namespace {

struct KeysHelp {
  Q_DECLARE_TR_FUNCTIONS(KeysHelp)
};

QString key_row(const QString& keys, const QString& meaning) {
  return QString("<tr><td><b>%1</b></td><td>%2</td></tr>").arg(keys.toHtmlEscaped(), meaning.toHtmlEscaped());
}

QString key_rows(const QMenu& menu) {
  QString rows;
  for (const QAction* action : menu.actions()) {
    if (action->menu() != nullptr) rows += key_rows(*action->menu());
    if (!action->shortcut().isEmpty())
      rows += key_row(action->shortcut().toString(QKeySequence::NativeText), action->iconText());
  }
  return rows;
}

QString key_table(const QString& heading, const QString& rows) {
  return rows.isEmpty() ? rows
                        : QString(R"(<h3>%1</h3><table cellpadding="3">%2</table>)").arg(heading, rows);
}

}  // namespace

void show_keys(QWidget* parent, const QMenuBar& menus) {
  QStringList tables;
  for (const QAction* menu : menus.actions()) tables << key_table(menu->iconText(), key_rows(*menu->menu()));
  const QString mouse =
      key_table(KeysHelp::tr("In the 3D view"),
                key_row(KeysHelp::tr("Drag"), KeysHelp::tr("Orbit")) +
                    key_row(KeysHelp::tr("Right drag"), KeysHelp::tr("Pan")) +
                    key_row(KeysHelp::tr("Wheel"), KeysHelp::tr("Zoom")) +
                    key_row(KeysHelp::tr("Click"), KeysHelp::tr("Read a point")) +
                    key_row(KeysHelp::tr("Double click"), KeysHelp::tr("Orbit about a point")) +
                    key_row(KeysHelp::tr("Esc"), KeysHelp::tr("Put the tool down")) +
                    key_row(KeysHelp::tr("Del"), KeysHelp::tr("Delete what the lasso holds"))) +
      key_table(KeysHelp::tr("In a picture"),
                key_row(KeysHelp::tr("Wheel"), KeysHelp::tr("Zoom to the pixel")) +
                    key_row(KeysHelp::tr("Double click"), KeysHelp::tr("Fit")));
  auto* text = named("keys_text", new QTextBrowser);
  text->setHtml(
      QString(R"(<table width="100%" cellpadding="8"><tr><td>%1</td><td>%2</td><td>%3</td></tr></table>)")
          .arg(tables.mid(0, 3).join(QString()), tables.mid(3).join(QString()), mouse));
  show_side_window(parent, "keys", KeysHelp::tr("Keys and mouse"), {860, 600}, text);
}

}  // namespace sheetlight::ui

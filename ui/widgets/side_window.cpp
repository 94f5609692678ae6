#include "ui/widgets/side_window.hpp"

#include <QCoreApplication>
#include <QDialog>
#include <QPushButton>
#include <QScreen>

#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {

void show_side_window(QWidget* parent, const char* name, const QString& title, QSize size, QWidget* body) {
  delete parent->findChild<QDialog*>(name);
  auto* window = named(name, new QDialog(parent));
  window->setAttribute(Qt::WA_DeleteOnClose);
  window->setWindowTitle(title);
  // A line's screen may have neither a keyboard nor title bars.
  QPushButton* close = make_button(QCoreApplication::translate("SideWindow", "Close"));
  QObject::connect(close, &QPushButton::clicked, window, &QDialog::reject);
  lay_out(window, QBoxLayout::TopToBottom, kPanelMargin, 8, {body, row({nullptr, close})})->setStretch(0, 1);
  for (QPushButton* button : window->findChildren<QPushButton*>()) button->setAutoDefault(false);
  window->resize(size.boundedTo(parent->screen()->availableSize() * 0.9));
  window->show();
}

}  // namespace sheetlight::ui

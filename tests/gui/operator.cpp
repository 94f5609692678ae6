#include "tests/gui/operator.hpp"

#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>
#include <QTabWidget>
#include <QTest>
#include <QToolButton>
#include <cmath>

#include "tests/support/hands.hpp"

namespace sheetlight::test {

void wait_until(const char* what, const std::function<bool()>& done) {
  const int chosen_s = qEnvironmentVariableIntValue("SHEETLIGHT_PATIENCE_S");
  if (QTest::qWaitFor(done, 1000 * (chosen_s > 0 ? chosen_s : 180))) return;
  std::string message = std::string("waited in vain for ") + what;
  for (const QWidget* widget : QApplication::allWidgets()) {
    const auto* banner = qobject_cast<const ui::Banner*>(widget);
    if (banner != nullptr && !banner->text().isEmpty())
      message += "; the window says: " + banner->text().toStdString();
  }
  throw std::runtime_error(message);
}

void drag(QWidget& widget, QPointF from, QPointF to, Qt::MouseButton button) {
  QTest::mousePress(&widget, button, {}, from.toPoint());
  QMouseEvent move(QEvent::MouseMove, to, widget.mapToGlobal(to), Qt::NoButton, button, {});
  QApplication::sendEvent(&widget, &move);
  QTest::mouseRelease(&widget, button, {}, to.toPoint());
}

std::shared_ptr<const PointCloud> wavy_sheet(int side) {
  auto cloud = std::make_shared<PointCloud>();
  for (int row = -side / 2; row < side - side / 2; ++row) {
    for (int column = -side / 2; column < side - side / 2; ++column) {
      const Eigen::Vector2f at = 0.5F * Eigen::Vector2i(column, row).cast<float>();
      cloud->points_mm.emplace_back(at.x(), at.y(), 3 * std::sin(at.x() / 8));
      cloud->intensity.push_back(100 + at.y());
    }
  }
  return cloud;
}

void Operator::open_window(ui::WindowOptions options) {
  window.reset();
  window = std::make_unique<ui::MainWindow>(std::move(options));
  window->show();
  window->activateWindow();
  ASSERT_TRUE(QTest::qWaitForWindowActive(window.get(), 60'000));
}

QWidget& Operator::usable(const QString& name) const {
  wait_until(qPrintable(name), [&] {
    return window->findChild<QWidget*>(name) != nullptr && find(name).isVisible() && find(name).isEnabled();
  });
  return find(name);
}

void Operator::click(const QString& name) const {
  QWidget& control = usable(name);
  // A check box answers only near its left end.
  QTest::mouseClick(&control, Qt::LeftButton, {}, {std::min(10, control.width() / 2), control.height() / 2});
}

void Operator::type(const QString& name, const QString& text) const { type_into(usable(name), text); }

void Operator::choose(const QString& name, const QString& entry) const {
  QWidget& control = usable(name);
  if (auto* tabs = qobject_cast<QTabWidget*>(&control)) {
    for (int i = 0; i < tabs->count(); ++i) {
      if (tabs->tabText(i) == entry) tabs->setCurrentIndex(i);
    }
    ASSERT_EQ(tabs->tabText(tabs->currentIndex()), entry);
    return;
  }
  auto& box = dynamic_cast<QComboBox&>(control);
  const int index = box.findText(entry);
  for (int i = 0; i < box.count() && box.currentIndex() != index; ++i) {
    QTest::keyClick(&box, box.currentIndex() < index ? Qt::Key_Down : Qt::Key_Up);
  }
  ASSERT_EQ(box.currentText().toStdString(), entry.toStdString());
}

void Operator::unfold(const QString& heading) const {
  for (QToolButton* button : window->findChildren<QToolButton*>()) {
    if (button->isVisible() && button->text() == heading) button->setChecked(true);
  }
}

void Operator::press(const QKeySequence& keys) const {
  window->activateWindow();
  wait_until("the keyboard", [&] { return QApplication::activeWindow() == window.get(); });
  QTest::keySequence(window.get(), keys);
}

void Operator::click_part(const Eigen::Vector3d& point_mm) const {
  QTest::mouseClick(&window->view(), Qt::LeftButton, {}, window->view().project(point_mm).value().toPoint());
}

void Operator::pick_file(const Path& path, const std::function<void()>& opener) const {
  EXPECT_TRUE(answer_file_dialogs({path}, opener)) << "no file dialog was opened for " << path;
}

void Operator::drop(const std::vector<Path>& files) const {
  QList<QUrl> urls;
  for (const Path& file : files) urls << QUrl::fromLocalFile(ui::path_text(file));
  QMimeData data;
  data.setUrls(urls);
  QDragEnterEvent enter({50, 200}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window.get(), &enter);
  ASSERT_TRUE(enter.isAccepted());
  QDropEvent release({50, 200}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window.get(), &release);
}

std::string Operator::text_of(const QString& name) const {
  const QWidget& widget = find(name);
  const auto* banner = qobject_cast<const ui::Banner*>(&widget);
  return (banner != nullptr ? banner->text() : widget.property("text").toString()).toStdString();
}

void Operator::settle() const {
  QApplication::processEvents();
  wait_until("the window to settle", [&] { return window->settled(); });
}

void Operator::review(const QString& name) const {
  QApplication::processEvents();
  const QSize least = window->minimumSizeHint();
  // The title bar and a desktop's panel take their share of the screen.
  EXPECT_TRUE(least.width() <= 1366 && least.height() <= 700)
      << qPrintable(name) << " needs " << least.width() << "x" << least.height();
  const auto squashed = [](const QWidget* field) {
    return field->isVisible() && field->height() < field->fontMetrics().height();
  };
  EXPECT_TRUE(QTest::qWaitFor([&] {
    return std::ranges::none_of(window->findChildren<QAbstractSpinBox*>(), squashed);
  })) << qPrintable(name)
      << " has a field without room";
  save_screenshots(*window, name);
}

}  // namespace sheetlight::test

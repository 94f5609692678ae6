#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "tests/support/files.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/window/main_window.hpp"
#include "ui/window/project_files.hpp"

namespace sheetlight::test {

/// Runs the event loop until `done`. Throws, which fails the test, after far longer than a loaded machine
/// needs, or after SHEETLIGHT_PATIENCE_S.
void wait_until(const char* what, const std::function<bool()>& done);

void drag(QWidget& widget, QPointF from, QPointF to, Qt::MouseButton button = Qt::LeftButton);

/// A wavy square of `side` by `side` points, 0.5 mm apart around the origin, with intensity.
std::shared_ptr<const PointCloud> wavy_sheet(int side);

/// Works the window with mouse and keys. Controls are found by their object names.
class Operator : public testing::Test {
 protected:
  void open_window(ui::WindowOptions options = {});

  /// The one that is visible, when there are several.
  template <class Widget = QWidget>
  Widget& find(const QString& name) const {
    const QList<Widget*> found = window->findChildren<Widget*>(name);
    if (found.isEmpty()) throw std::runtime_error("there is no " + name.toStdString());
    const auto visible = std::ranges::find_if(found, &Widget::isVisible);
    return visible == found.end() ? *found.front() : **visible;
  }

  /// These wait until the control is visible and enabled.
  void click(const QString& name) const;
  /// Replaces the text, and presses Enter.
  void type(const QString& name, const QString& text) const;
  void choose(const QString& name, const QString& entry) const;
  /// Opens the folded section with this heading.
  void unfold(const QString& heading) const;
  void press(const QKeySequence& keys) const;
  void click_part(const Eigen::Vector3d& point_mm) const;
  /// Answers the file dialog that `opener` opens.
  void pick_file(const Path& path, const std::function<void()>& opener) const;
  void drop(const std::vector<Path>& files) const;

  [[nodiscard]] std::string text_of(const QString& name) const;
  void settle() const;
  /// Fails when the screen does not fit 1366x768, or squashes a field. With SHEETLIGHT_SCREENSHOTS set to a
  /// folder, it also saves the screen there in both themes.
  void review(const QString& name) const;

  TemporaryFolder folder;
  std::unique_ptr<ui::MainWindow> window;

 private:
  [[nodiscard]] QWidget& usable(const QString& name) const;
};

}  // namespace sheetlight::test

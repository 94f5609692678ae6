#pragma once

#include <QOpenGLWidget>
#include <QTimer>
#include <memory>

#include "ui/view/cloud_view.hpp"
#include "ui/view/scene.hpp"

namespace sheetlight::ui {

/// The one class that knows VTK's render window. It draws the layers, the grid and the rig, and shades the
/// result by eye-dome lighting.
class SceneWidget : public QOpenGLWidget {
 public:
  /// `scene` must outlive the widget.
  SceneWidget(const Scene& scene, QWidget* parent);
  ~SceneWidget() override;

  /// Asks for a new picture; until that is drawn, statistics() is not settled.
  void redraw();
  [[nodiscard]] const ViewStatistics& statistics() const { return statistics_; }
  /// Whether OpenGL 3.2 turned out to be missing.
  [[nodiscard]] bool unsupported() const;

 protected:
  void initializeGL() override;
  void paintGL() override;

 private:
  class Pipeline;

  void release();
  void upload_more();
  [[nodiscard]] std::size_t budget() const;

  const Scene& scene_;
  std::unique_ptr<Pipeline> pipeline_;
  ViewStatistics statistics_;
  Clock::time_point composing_since_;
  Clock::time_point next_picture_;
  QTimer uploading_;
};

}  // namespace sheetlight::ui

#pragma once

#include <QTimer>
#include <functional>
#include <optional>

#include "ui/view/cloud_view.hpp"
#include "ui/view/drawing/scene_widget.hpp"
#include "ui/widgets/task.hpp"

class QMouseEvent;

/// What the files of CloudView share.
namespace sheetlight::ui {

class OverlayWidget final : public QWidget {
 public:
  OverlayWidget(const Scene& scene, const SceneWidget& picture, QWidget* parent)
      : QWidget(parent), scene_(scene), picture_(picture) {}

  std::optional<int> active_handle;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  const Scene& scene_;
  const SceneWidget& picture_;
};

struct CloudView::Parts {
  explicit Parts(CloudView& owner) : view(owner), picture(scene, &owner), overlay(scene, picture, &owner) {}

  void redraw();
  /// Draws with fewer points until things have been still for a moment.
  void redraw_moving();
  void show_layers();
  /// Returns whether there is anything new.
  bool survey();
  [[nodiscard]] bool surveyed() const;
  void follow_layers();

  // In cloud_view_input.cpp.
  void drop_lasso();
  void navigated();
  void search(QPointF position, const std::function<void(const std::optional<Pick>&)>& done);
  void press(const QMouseEvent& event);
  void extend_lasso(QPointF position);
  void move(const QMouseEvent& event);
  void release(const QMouseEvent& event);
  void centre_on(QPointF position);
  /// Returns whether there was anything to give up.
  bool escape();

  CloudView& view;
  Scene scene;
  SceneWidget picture;
  OverlayWidget overlay;
  Layers clouds;
  Layers live;
  QTimer rest;
  QTimer surveying;
  Task picking;
  bool framing = true;  // the view keeps everything in sight until the user moves it
  Eigen::AlignedBox3d framed_mm;
  bool live_is_stale = false;
  Clock::time_point next_live_picture;
  std::optional<QPointF> pressed_at;
  QPointF last_position;
  bool dragged = false;
  bool drawing_lasso = false;
};

}  // namespace sheetlight::ui

// The part of CloudView that answers the mouse and the keys.

#include <QMouseEvent>
#include <cmath>

#include "ui/view/cloud_view_parts.hpp"
#include "ui/view/handles.hpp"
#include "ui/view/opening.hpp"
#include "ui/view/picking.hpp"

namespace sheetlight::ui {
namespace {

/// A hand that clicks moves the pointer by this much.
constexpr double kClickSlackPx = 4;

}  // namespace

void CloudView::Parts::drop_lasso() {
  if (!std::exchange(scene.lasso, {}).isEmpty()) emit view.lasso_changed();
}

void CloudView::Parts::navigated() {
  framing = false;
  drop_lasso();
  redraw_moving();
}

void CloudView::Parts::search(QPointF position, const std::function<void(const std::optional<Pick>&)>& done) {
  std::vector<ShownCloud> shown;
  for (const auto& layer : scene.layers) {
    if (!layer->live()) shown.push_back(layer->shown());
  }
  picking.run(
      {},
      [shown, viewpoint = scene.viewpoint, position, section = scene.section](const Progress&) {
        const std::optional<Pick> found = pick(shown, viewpoint, position, section);
        return found ? found : pick_opening(shown, viewpoint, position, section);
      },
      done);
}

void CloudView::Parts::press(const QMouseEvent& event) {
  pressed_at = last_position = event.position();
  dragged = false;
  overlay.active_handle =
      event.button() == Qt::LeftButton ? handle_at(scene, event.position()) : std::nullopt;
}

void CloudView::Parts::extend_lasso(QPointF position) {
  if (!std::exchange(drawing_lasso, true)) {
    drop_lasso();
    scene.lasso << *pressed_at;
  }
  scene.lasso << position;
  overlay.update();
}

void CloudView::Parts::move(const QMouseEvent& event) {
  if (!pressed_at) {
    const std::optional<int> handle = handle_at(scene, event.position());
    if (std::exchange(overlay.active_handle, handle) != handle) overlay.update();
    return;
  }
  dragged = dragged || (event.position() - *pressed_at).manhattanLength() > kClickSlackPx;
  if (!dragged) return;
  const QPointF drag = event.position() - std::exchange(last_position, event.position());
  if (const std::optional<int> handle = overlay.active_handle) {
    drag_handle(scene, *handle, drag);
    redraw_moving();
    emit(*handle == Handle::kSection ? view.section_changed() : view.crop_box_changed());
    return;
  }
  if (event.buttons() == Qt::LeftButton && event.modifiers() == Qt::NoModifier) {
    if (scene.lassoing) return extend_lasso(event.position());
    scene.viewpoint.orbit(drag);
  } else {
    scene.viewpoint.pan(drag);
  }
  navigated();
}

void CloudView::Parts::release(const QMouseEvent& event) {
  const bool clicked =
      std::exchange(pressed_at, std::nullopt) && !dragged && event.button() == Qt::LeftButton;
  if (std::exchange(drawing_lasso, false)) emit view.lasso_changed();
  if (!clicked || overlay.active_handle) return;
  search(event.position(), [this](const std::optional<Pick>& found) {
    scene.picked_mm = found && scene.prompt.isEmpty() ? std::optional(found->point_mm) : std::nullopt;
    overlay.update();
    emit(found ? view.point_picked(*found) : view.pick_missed());
  });
}

void CloudView::Parts::centre_on(QPointF position) {
  search(position, [this](const std::optional<Pick>& found) {
    if (!found) {
      view.fit();
      return;
    }
    scene.viewpoint.target_mm = found->point_mm;
    navigated();
  });
}

bool CloudView::Parts::escape() {
  if (scene.lassoing) {
    view.set_lassoing(!scene.lasso.isEmpty());
    return true;
  }
  if (!scene.prompt.isEmpty()) {
    view.set_pick_prompt({});
    emit view.pick_cancelled();
    return true;
  }
  overlay.update();
  return std::exchange(scene.picked_mm, std::nullopt).has_value();
}

bool CloudView::event(QEvent* event) {
  if (!parts_) return QWidget::event(event);
  Parts& parts = *parts_;
  switch (event->type()) {
    case QEvent::Resize:
      parts.picture.setGeometry(rect());
      parts.overlay.setGeometry(rect());
      parts.scene.viewpoint.size = size().expandedTo({1, 1});
      parts.drop_lasso();
      parts.follow_layers();
      parts.redraw();
      return true;
    case QEvent::MouseButtonPress: parts.press(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseMove: parts.move(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseButtonRelease: parts.release(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseButtonDblClick:
      parts.centre_on(static_cast<QMouseEvent*>(event)->position());
      return true;
    case QEvent::Wheel: {
      const auto& wheel = *static_cast<QWheelEvent*>(event);
      parts.scene.viewpoint.zoom(std::pow(0.85, wheel.angleDelta().y() / 120.0), wheel.position());
      parts.navigated();
      return true;
    }
    case QEvent::KeyPress:
      if (static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape && parts.escape()) return true;
      break;
    default: break;
  }
  return QWidget::event(event);
}

}  // namespace sheetlight::ui

#include "ui/view/cloud_view.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "core/geometry/rig.hpp"
#include "ui/view/cloud_view_parts.hpp"
#include "ui/view/drawing/overlay.hpp"
#include "ui/view/lasso.hpp"

namespace sheetlight::ui {
namespace {

using namespace std::chrono_literals;

constexpr auto kSurveySlice = 8ms;
constexpr auto kRestAfter = 250ms;

}  // namespace

void OverlayWidget::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  if (picture_.unsupported()) {
    painter.fillRect(rect(), colour(Colour::Canvas));
    painter.drawText(
        rect(), Qt::AlignCenter | Qt::TextWordWrap,
        CloudView::tr(
            "The 3D view needs OpenGL 3.2. Install your graphics driver, or Mesa.\nScanning and exporting work without it."));
  } else {
    Overlay(painter, scene_).paint(active_handle);
  }
}

void CloudView::Parts::redraw() {
  picture.redraw();
  overlay.update();
}

void CloudView::Parts::redraw_moving() {
  scene.moving = true;
  rest.start(kRestAfter + std::chrono::milliseconds(2 * std::lround(picture.statistics().picture_ms)));
  redraw();
}

void CloudView::Parts::show_layers() {
  const Layers& next = live.empty() ? clouds : live;
  if (next == scene.layers) return;
  scene.layers = next;
  scene.picked_mm.reset();
  survey();
  follow_layers();
  // Something quite elsewhere must not be left out of sight.
  if (!framing && !scene.bulk_mm.isEmpty() && !scene.bulk_mm.intersects(framed_mm)) view.fit();
  redraw();
}

bool CloudView::Parts::survey() {
  const Clock::time_point deadline = Clock::now() + kSurveySlice;
  bool any = false;
  for (const auto& layer : scene.layers) any = layer->survey(deadline) || any;
  if (live.empty() && !surveyed()) surveying.start();
  return any;
}

bool CloudView::Parts::surveyed() const { return std::ranges::all_of(scene.layers, &PointLayer::surveyed); }

void CloudView::Parts::follow_layers() {
  scene.measure();
  if (!framing) return;
  drop_lasso();
  framed_mm = scene.bulk_mm.isEmpty() && scene.rig ? scene.rig->bounds_mm() : scene.bulk_mm;
  scene.viewpoint.fit(framed_mm);
}

CloudView::CloudView(QWidget* parent) : QWidget(parent) {
  parts_ = std::make_unique<Parts>(*this);
  parts_->picture.setAttribute(Qt::WA_TransparentForMouseEvents);
  parts_->overlay.setAttribute(Qt::WA_TransparentForMouseEvents);
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(240, 180);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);

  parts_->rest.setSingleShot(true);
  parts_->rest.callOnTimeout(this, [this] {
    parts_->scene.moving = false;
    parts_->redraw();
  });
  parts_->surveying.setSingleShot(true);
  parts_->surveying.callOnTimeout(this, [this] {
    parts_->survey();
    if (!parts_->surveyed()) return;
    parts_->follow_layers();
    parts_->redraw();
  });
}

CloudView::~CloudView() {
  // Its widgets send events here as they go, which must find no parts.
  const std::unique_ptr<Parts> going = std::move(parts_);
}

void CloudView::prepare_application() {
  QSurfaceFormat format;
  format.setRenderableType(QSurfaceFormat::OpenGL);
  format.setVersion(3, 2);
  format.setProfile(QSurfaceFormat::CoreProfile);
  format.setDepthBufferSize(24);
  QSurfaceFormat::setDefaultFormat(format);
}

void CloudView::set_clouds(std::vector<ShownCloud> clouds) {
  Layers layers;
  for (ShownCloud& shown : clouds) {
    const auto known = std::ranges::find_if(parts_->clouds, [&](const auto& layer) {
      return layer->shown().id == shown.id && layer->shown().cloud == shown.cloud;
    });
    layers.push_back(known != parts_->clouds.end() ? *known : std::make_shared<PointLayer>(std::move(shown)));
  }
  parts_->clouds = std::move(layers);
  parts_->show_layers();
}

void CloudView::set_live_cloud(std::shared_ptr<const ScanCloud> cloud) {
  parts_->live.clear();
  if (cloud) parts_->live.push_back(std::make_shared<PointLayer>(std::move(cloud)));
  parts_->show_layers();
}

void CloudView::refresh() {
  Parts& parts = *parts_;
  parts.live_is_stale = parts.survey() || parts.live_is_stale;
  if (!parts.live_is_stale || Clock::now() < parts.next_live_picture) return;
  // Drawing gets a quarter of the time at most, so that slow graphics cannot starve the scanner.
  parts.next_live_picture =
      Clock::now() + std::chrono::milliseconds(4 * std::lround(parts.picture.statistics().picture_ms));
  parts.live_is_stale = false;
  parts.follow_layers();
  parts.redraw_moving();
}

void CloudView::set_placeholder(const QString& text) {
  if (std::exchange(parts_->scene.placeholder, text) != text) parts_->overlay.update();
}

Eigen::AlignedBox3d CloudView::bounds_mm() const { return parts_->scene.bounds_mm; }

void CloudView::set_colour_mode(ColourMode mode) {
  if (std::exchange(parts_->scene.scale.mode, mode) == mode) return;
  parts_->scene.measure();
  parts_->redraw();
  emit colour_mode_changed();
}

ColourMode CloudView::colour_mode() const { return parts_->scene.scale.mode; }

void CloudView::set_deviation_range(std::optional<double> range_mm) {
  parts_->scene.deviation_range_mm = range_mm > 0.0 ? range_mm : std::nullopt;
  parts_->scene.measure();
  parts_->redraw();
}

void CloudView::set_eye_dome_lighting(bool on) {
  parts_->scene.eye_dome_lighting = on;
  parts_->redraw();
}

void CloudView::set_point_budget(std::size_t points) {
  parts_->scene.point_budget = points;
  parts_->redraw();
}

void CloudView::look(StandardView view) {
  parts_->scene.viewpoint.look(view);
  fit();
}

void CloudView::fit() {
  parts_->framing = true;
  parts_->follow_layers();
  parts_->redraw();
}

void CloudView::set_rig(const Rig* rig, std::optional<int> laser, double position) {
  Scene& scene = parts_->scene;
  const double up_z = rig != nullptr && !(rig->motion && rig->motion->origin_mm) ? -1 : 1;
  const bool drawn =
      rig != nullptr && laser && *laser >= 0 && *laser < std::ssize(rig->lasers) && std::isfinite(position);
  const std::optional<RigShape> old =
      std::exchange(scene.rig, drawn ? std::optional(RigShape::of(*rig, *laser, position)) : std::nullopt);
  const bool same = std::exchange(scene.viewpoint.up_z, up_z) == up_z && old.has_value() == drawn;
  if (same && (!drawn || (old->camera_mm == scene.rig->camera_mm && old->fan_mm == scene.rig->fan_mm)))
    return;
  if (same && !parts_->live.empty()) {
    parts_->live_is_stale = true;  // it moves with the next live picture
    return;
  }
  parts_->follow_layers();
  parts_->redraw();
}

void CloudView::set_crop_box(const std::optional<Eigen::AlignedBox3d>& box_mm) {
  parts_->scene.crop_box_mm = box_mm && !box_mm->isEmpty() ? box_mm : std::nullopt;
  parts_->redraw();
  emit crop_box_changed();
}

std::optional<Eigen::AlignedBox3d> CloudView::crop_box() const { return parts_->scene.crop_box_mm; }

void CloudView::set_section(const std::optional<SectionPlane>& plane) {
  parts_->scene.section = plane;
  parts_->redraw();
  emit section_changed();
}

std::optional<SectionPlane> CloudView::section() const { return parts_->scene.section; }

void CloudView::set_lassoing(bool on) {
  parts_->scene.lassoing = on;
  parts_->scene.lasso.clear();
  setCursor(on || !parts_->scene.prompt.isEmpty() ? Qt::CrossCursor : Qt::ArrowCursor);
  if (on) setFocus();
  parts_->overlay.update();
  emit lasso_changed();
}

bool CloudView::lassoing() const { return parts_->scene.lassoing; }

std::optional<Lasso> CloudView::lasso() const {
  const Scene& scene = parts_->scene;
  if (parts_->drawing_lasso || scene.lasso.size() < 3) return std::nullopt;
  return Lasso{scene.lasso, scene.viewpoint, scene.section};
}

void CloudView::set_annotations(std::vector<Annotation> annotations) {
  parts_->scene.annotations = std::move(annotations);
  parts_->overlay.update();
}

const std::vector<Annotation>& CloudView::annotations() const { return parts_->scene.annotations; }

void CloudView::set_pick_prompt(const QString& prompt) {
  parts_->scene.prompt = prompt;
  parts_->scene.picked_mm.reset();
  set_lassoing(false);  // which also chooses the cursor
  if (!prompt.isEmpty()) setFocus();
  parts_->overlay.update();
}

std::optional<QPointF> CloudView::project(const Eigen::Vector3d& point_mm) const {
  return parts_->scene.viewpoint.project(point_mm);
}

QImage CloudView::snapshot() { return grab().toImage(); }

ViewStatistics CloudView::statistics() const {
  ViewStatistics result = parts_->picture.statistics();
  result.points = parts_->scene.point_count;
  const bool drawn = result.settled || !isVisible() || parts_->picture.unsupported();
  result.settled = drawn && parts_->surveyed() && !parts_->scene.moving;
  return result;
}

}  // namespace sheetlight::ui

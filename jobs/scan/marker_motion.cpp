#include "jobs/scan/marker_motion.hpp"

#include <cmath>
#include <utility>

#include "calibration/markers/markers.hpp"

namespace sheetlight {
namespace {

class MarkerMotion final : public SourceFilter {
 public:
  MarkerMotion(std::shared_ptr<FrameSource> by_texture, std::shared_ptr<FrameSource> plain, const Rig& rig,
               const VisualMotionOptions& options)
      : SourceFilter(std::move(by_texture)),
        plain_(std::move(plain)),
        camera_(rig.camera),
        table_from_camera_(rig.motion->table_from_camera()),
        region_(plain_->info().knows_region ? std::nullopt : options.region) {}

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    angle_ = {};
    has_markers_.reset();
    SourceFilter::start(allocator);
  }

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = has_markers_.value_or(false) ? plain_->next(timeout) : SourceFilter::next(timeout);
    if (delivery.frame && delivery.frame->info.lighting != Lighting::Texture && has_markers_.value_or(true))
      place(*delivery.frame);
    ended_ = delivery.ended;
    return delivery;
  }

  void stop() override {
    ended_ = true;
    SourceFilter::stop();
  }

  std::vector<std::string> take_warnings() override {
    if (!has_markers_.value_or(false)) return SourceFilter::take_warnings();
    std::vector<std::string> warnings = plain_->take_warnings();
    if (ended_ && unplaced_ > 0) {
      warnings.push_back(phrase(
          "visual motion lost track in {} frames, which show no known marker and are left out; add markers, or light the table",
          std::exchange(unplaced_, 0)));
    }
    return warnings;
  }

 private:
  /// Where a pixel lies on the table's plane.
  [[nodiscard]] std::optional<Eigen::Vector2d> on_table_mm(const Eigen::Vector2d& pixel,
                                                           const SensorRegion& region) const {
    const auto ray = camera_.unproject({region.sensor_x(pixel.x()), region.sensor_y(pixel.y())});
    if (!ray) return std::nullopt;
    const Eigen::Vector3d way = table_from_camera_.linear() * *ray;
    return (table_from_camera_.translation() - way * table_from_camera_.translation().z() / way.z())
        .head<2>();
  }

  /// A marker's direction from the axis; nothing for one that is no square on the table, or lies on the axis.
  [[nodiscard]] std::optional<double> direction_deg(const std::array<Eigen::Vector2d, 4>& pixels,
                                                    const SensorRegion& region) const {
    constexpr double kMostSkew = 0.2;  // of a diagonal
    std::array<Eigen::Vector2d, 4> corners;
    for (std::size_t i = 0; i < 4; ++i) {
      const std::optional<Eigen::Vector2d> corner = on_table_mm(pixels[i], region);
      if (!corner) return std::nullopt;
      corners[i] = *corner;
    }
    const Eigen::Vector2d diagonal = corners[2] - corners[0];
    const Eigen::Vector2d middle = (corners[0] + corners[1] + corners[2] + corners[3]) / 4;
    const double skew = (corners[1] - corners[3] - Eigen::Vector2d(-diagonal.y(), diagonal.x())).norm();
    if (!(skew < kMostSkew * diagonal.norm()) || middle.norm() < diagonal.norm() / 2) return std::nullopt;
    return to_degrees(std::atan2(middle.y(), middle.x()));
  }

  void place(Frame& frame) {
    std::map<int, double> directions_deg;
    for (const auto& [id, pixels] : finder_.find(frame.image)) {
      if (const auto direction = direction_deg(pixels, region_.value_or(frame.info.region)))
        directions_deg[id] = *direction;
    }
    if (!has_markers_) has_markers_ = directions_deg.size() >= 2;
    if (!*has_markers_) return;
    const std::optional<double> angle_deg = angle_.follow(directions_deg);
    frame.info.position = angle_deg.value_or(NAN);
    if (!angle_deg) ++unplaced_;
  }

  std::shared_ptr<FrameSource> plain_;
  Camera camera_;
  Eigen::Isometry3d table_from_camera_;
  std::optional<SensorRegion> region_;
  calibration::MarkerFinder finder_;
  calibration::TableAngle angle_;
  std::optional<bool> has_markers_;
  std::int64_t unplaced_ = 0;
  bool ended_ = false;
};

}  // namespace

std::shared_ptr<FrameSource> follow_by_sight(const std::shared_ptr<FrameSource>& source,
                                             std::shared_ptr<Vision> vision, const Rig& rig,
                                             const VisualMotionOptions& options) {
  std::shared_ptr<FrameSource> by_texture = track_visual_motion(source, std::move(vision), rig, options);
  if (rig.motion->type != MotionType::Turntable) return by_texture;
  return std::make_shared<MarkerMotion>(std::move(by_texture), source, rig, options);
}

}  // namespace sheetlight

#include "acquisition/simulator/rigs.hpp"
#include "calibration/solve/working_volume.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/vision/vision.hpp"
#include "jobs/inspect/calibration_error.hpp"
#include "tests/bench/drawing/series.hpp"
#include "tests/calibration/studio/studio.hpp"
#include "tests/measure/surfaces.hpp"

namespace sheetlight::bench {
namespace {

/// What `rig` makes of the pixels at which the true rig sees the points.
PointCloud seen_by(const Rig& rig, const Rig& truth, const PointCloud& part) {
  const Eigen::Isometry3d table_from_camera = truth.motion->table_from_camera();
  const Eigen::Isometry3d camera_from_table = table_from_camera.inverse();
  const Laser& sheet = truth.lasers[0];
  PointCloud cloud;
  for (const Eigen::Vector3f& point : part.points_mm) {
    const Eigen::Vector3d start_mm = camera_from_table * point.cast<double>();
    const double travel_mm =
        (sheet.distance_mm - sheet.normal.dot(start_mm)) / sheet.normal.dot(truth.motion->direction);
    const Eigen::Vector2d pixel = truth.camera.project(start_mm + travel_mm * truth.motion->direction);
    cloud.points_mm.emplace_back(
        (table_from_camera * calibration::measure(rig, {pixel, 0, 0, travel_mm})).cast<float>());
  }
  // A shift of the whole cloud changes no size, but would move the features from their places.
  const Eigen::Vector3f shift_mm = part.points_mm[part.size() / 2] - cloud.points_mm[part.size() / 2];
  for (Eigen::Vector3f& point : cloud.points_mm) point += shift_mm;
  return cloud;
}

/// The same points of one part, through rigs that were calibrated from other poses and noise each time.
void calibration_share(Session& session) {
  const int repeats = session.seconds ? std::max(static_cast<int>(2 * *session.seconds), 4) : 40;
  const Rig truth = sim::accuracy_rig();
  const Eigen::Rotation2Dd turn(0.4);
  const auto height_mm = [&](double x, double y) {
    const Eigen::Vector2d own = turn.inverse() * Eigen::Vector2d(x, y);
    const double from_ball = (own - Eigen::Vector2d(9, 0)).norm();
    if (std::abs(own.x()) > 20 || std::abs(own.y()) > 12 || (own + Eigen::Vector2d(10, 0)).norm() < 6)
      return 0.0;
    return from_ball < 7.5 ? 10 + std::sqrt(64 - from_ball * from_ball) : 10;
  };
  const PointCloud part{.points_mm = test::Surfaces(0.005).relief(54, 46, 0.3, height_mm).points};
  const auto at = [&](double x, double y, double z) {
    const Eigen::Vector2d place = turn * Eigen::Vector2d(x, y);
    return Eigen::Vector3d(place.x(), place.y(), z);
  };
  const std::vector<std::pair<MeasureRequest, std::vector<std::string_view>>> requests{
      {{&kinds::size()}, {"length_mm", "width_mm"}},
      {{.kind = &kinds::step(), .at_mm = {at(0, 8, 10), at(0, 16, 0)}}, {"height_mm"}},
      {{.kind = &kinds::circle(), .at_mm = {at(-3, 0, 10)}}, {"diameter_mm"}},
      {{.kind = &kinds::sphere(), .at_mm = {at(9, 0, 18)}}, {"diameter_mm"}}};
  const auto vision = make_cpu_vision();
  std::vector<Measurement> truths;
  for (const auto& [request, keys] : requests) truths.push_back(measure(part, request, *vision));
  std::map<std::string, Series> all;
  for (int seed = 1; seed <= repeats; ++seed) {
    test::Studio studio(truth, "chess:9x6:5.5", seed);
    studio.noise_px = 0.2;
    const Rig rig = studio.calibrate().rig;
    const PointCloud cloud = seen_by(rig, truth, part);
    // The part lies in the true rig's table frame.
    Rig placed = rig;
    placed.motion->origin_mm = truth.motion->origin_mm;
    placed.motion->up = truth.motion->up;
    const std::optional<CalibrationError> error = calibration_error_of(placed);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      const MeasureKind& kind = *requests[i].first.kind;
      Measurement result = measure(cloud, requests[i].first, *vision);
      state_calibration(result, kind, error);
      for (const std::string_view key : requests[i].second) {
        require(error && result.uncertainty(key) != nullptr && truths[i].ok(),
                kind.label.text() + " was not measured: " + result.failure);
        all[fmt::format("{}: {}", kind.label.text(), kind.quantity(key).label.text())].add(
            *result.quantity(key) - *truths[i].quantity(key), *result.uncertainty(key)->calibration);
      }
    }
  }
  add_stated_over_scatter(session, all);
}

const Registration kCalibrationShare("drawing-calibration", calibration_share, true);

}  // namespace
}  // namespace sheetlight::bench

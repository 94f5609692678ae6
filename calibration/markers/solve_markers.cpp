#include <algorithm>
#include <cmath>
#include <complex>
#include <ranges>

#include <Eigen/Cholesky>
#include <Eigen/SparseCore>
#include <ceres/crs_matrix.h>
#include <ceres/loss_function.h>
#include <ceres/numeric_diff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <opencv2/calib3d.hpp>

#include "calibration/markers/markers.hpp"
#include "calibration/solve/bundle/parts.hpp"
#include "core/base/quantile.hpp"
#include "core/geometry/evidence.hpp"

namespace sheetlight::calibration {
namespace {

/// A marker's corners about its middle, seen from above, in units of its side.
constexpr std::array<std::array<double, 2>, 4> kMarkerCorners{
    {{-0.5, 0.5}, {0.5, 0.5}, {0.5, -0.5}, {-0.5, -0.5}}};

/// One marker in one view.
struct Glimpse {
  std::size_t view = 0;
  int id = 0;
  std::array<Eigen::Vector2d, 4> pixels;
  Eigen::Isometry3d camera_from_marker;  ///< From its own corners alone.
  Eigen::Vector3d on_table{0, 0, 0};     ///< x and y in mm, and its turn in degrees.
};

struct MarkedTable {
  Eigen::Matrix3d camera_from_level;  ///< A first guess, with z up from the table.
  std::array<double, 5> axis{};  ///< Its tilt from that about x and y, then its origin in the camera frame.
  std::map<int, Eigen::Vector3d> markers;    ///< As `on_table`, at the angle 0.
  std::map<std::size_t, double> angles_deg;  ///< By view.

  [[nodiscard]] Eigen::Isometry3d camera_from_table(const double* values) const {
    return Eigen::Translation3d(values[2], values[3], values[4]) * Eigen::Quaterniond(camera_from_level) *
           Eigen::AngleAxisd(values[0], Eigen::Vector3d::UnitX()) *
           Eigen::AngleAxisd(values[1], Eigen::Vector3d::UnitY());
  }
};

struct CornerMisses {
  const Camera* camera;
  const MarkedTable* table;
  const Glimpse* glimpse;
  double side_mm;

  bool operator()(const double* axis, const double* marker, const double* angle_deg,
                  double* misses_px) const {
    const Eigen::Isometry3d camera_from_marker =
        table->camera_from_table(axis) * Eigen::AngleAxisd(to_radians(*angle_deg), Eigen::Vector3d::UnitZ()) *
        Eigen::Translation3d(marker[0], marker[1], 0) *
        Eigen::AngleAxisd(to_radians(marker[2]), Eigen::Vector3d::UnitZ());
    for (std::size_t i = 0; i < 4; ++i) {
      const Eigen::Vector3d corner(side_mm * kMarkerCorners[i][0], side_mm * kMarkerCorners[i][1], 0);
      Eigen::Vector2d::Map(misses_px + 2 * i) =
          camera->project(camera_from_marker * corner) - glimpse->pixels[i];
    }
    return true;
  }
};

std::optional<Eigen::Isometry3d> locate_marker(const std::array<Eigen::Vector2d, 4>& pixels,
                                               const Camera& camera, double side_mm) {
  std::vector<cv::Point3d> corners;
  std::vector<cv::Point2d> rays;
  for (std::size_t i = 0; i < 4; ++i) {
    const auto ray = camera.unproject(pixels[i]);
    if (!ray) return std::nullopt;
    corners.emplace_back(side_mm * kMarkerCorners[i][0], side_mm * kMarkerCorners[i][1], 0);
    rays.emplace_back(ray->x(), ray->y());
  }
  cv::Vec3d turn;
  cv::Vec3d shift;
  if (!cv::solvePnP(corners, rays, cv::Matx33d::eye(), cv::noArray(), turn, shift, false,
                    cv::SOLVEPNP_IPPE_SQUARE) ||
      !std::isfinite(cv::norm(turn) + cv::norm(shift)))
    return std::nullopt;
  return to_isometry({turn[0], turn[1], turn[2], shift[0], shift[1], shift[2]});
}

/// Guesses the table's plane by medians, since a small marker's own tilt is often wrong, and lays the markers
/// on it.
MarkedTable level_table(std::vector<Glimpse>& glimpses) {
  const auto median_of = [&](const auto& value) {
    std::vector<double> values(glimpses.size());
    std::ranges::transform(glimpses, values.begin(), value);
    return median(std::move(values));
  };
  Eigen::Vector3d up;
  for (int i = 0; i < 3; ++i)
    up[i] = median_of([&](const Glimpse& seen) { return seen.camera_from_marker(i, 2); });
  up.normalize();
  const double level_mm =
      median_of([&](const Glimpse& seen) { return up.dot(seen.camera_from_marker.translation()); });
  MarkedTable table{.camera_from_level =
                        Eigen::Quaterniond::FromTwoVectors(Eigen::Vector3d::UnitZ(), up).toRotationMatrix()};
  Eigen::Vector3d::Map(&table.axis[2]) = level_mm * up;
  for (Glimpse& seen : glimpses) {
    const auto laid = [&](const Eigen::Vector3d& on_marker) -> Eigen::Vector2d {
      const Eigen::Vector3d point = seen.camera_from_marker * on_marker;
      return (table.camera_from_level.transpose() * point * level_mm / up.dot(point)).head<2>();
    };
    const Eigen::Vector2d middle = laid(Eigen::Vector3d::Zero());
    const Eigen::Vector2d run = laid(Eigen::Vector3d::UnitX()) - middle;
    seen.on_table << middle, to_degrees(std::atan2(run.y(), run.x()));
  }
  return table;
}

/// Guesses the angles, the axis and the markers' places, and drops the glimpses of views without an angle.
void guess_turns(MarkedTable& table, std::vector<Glimpse>& glimpses) {
  std::map<std::size_t, std::map<int, double>> directions_deg;
  for (const Glimpse& seen : glimpses) directions_deg[seen.view][seen.id] = seen.on_table.z();
  TableAngle angle;
  for (const auto& [view, directions] : directions_deg) {
    if (const std::optional<double> angle_deg = angle.follow(directions)) table.angles_deg[view] = *angle_deg;
  }
  std::erase_if(glimpses, [&](const Glimpse& seen) { return !table.angles_deg.contains(seen.view); });

  // A marker at p about the centre c is seen at c + e^(i angle) p; for each marker p is eliminated.
  std::complex<double> sum;
  double weight = 0;
  const auto place = [](const Glimpse& seen) { return std::complex(seen.on_table.x(), seen.on_table.y()); };
  for (const Glimpse& a : glimpses) {
    for (const Glimpse& b : glimpses) {
      if (a.id != b.id) continue;
      const std::complex<double> turn =
          std::polar(1.0, to_radians(table.angles_deg[b.view] - table.angles_deg[a.view]));
      sum += std::conj(1.0 - turn) * (place(b) - turn * place(a));
      weight += std::norm(1.0 - turn);
    }
  }
  const std::complex<double> centre = weight > 0 ? sum / weight : 0;
  Eigen::Vector3d::Map(&table.axis[2]) +=
      table.camera_from_level * Eigen::Vector3d(centre.real(), centre.imag(), 0);
  for (const Glimpse& seen : glimpses) {
    const double angle_deg = table.angles_deg[seen.view];
    const std::complex<double> at = (place(seen) - centre) * std::polar(1.0, -to_radians(angle_deg));
    table.markers.try_emplace(seen.id, at.real(), at.imag(), seen.on_table.z() - angle_deg);
  }
}

/// The errors of the axis's direction and origin, from a solved problem whose residuals use `camera`.
Evidence axis_errors(ceres::Problem& problem, MarkedTable& table, Camera& camera) {
  ceres::Problem::EvaluateOptions options;
  options.parameter_blocks = {table.axis.data()};
  for (auto& [id, marker] : table.markers) options.parameter_blocks.push_back(marker.data());
  for (auto& [view, angle_deg] : table.angles_deg | std::views::drop(1))
    options.parameter_blocks.push_back(&angle_deg);
  std::vector<double> misses_px;
  ceres::CRSMatrix rows;
  problem.Evaluate(options, nullptr, &misses_px, nullptr, &rows);
  const Eigen::SparseMatrix<double> slopes = Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>>(
      rows.num_rows, rows.num_cols, std::ssize(rows.values), rows.rows.data(), rows.cols.data(),
      rows.values.data());
  const Eigen::VectorXd misses = Eigen::VectorXd::Map(misses_px.data(), rows.num_rows);

  constexpr double kAxisNudge = 1e-6;
  const auto line_of = [&](const std::array<double, 5>& axis) {
    const Eigen::Isometry3d pose = table.camera_from_table(axis.data());
    return (Eigen::VectorXd(kMotionUnknowns) << pose.linear().col(2), pose.translation()).finished();
  };
  Eigen::MatrixXd line_per_unknown = Eigen::MatrixXd::Zero(rows.num_cols, kMotionUnknowns);
  for (int i = 0; i < std::ssize(table.axis); ++i) {
    std::array<double, 5> axis = table.axis;
    axis[i] += kAxisNudge;
    line_per_unknown.row(i) = (line_of(axis) - line_of(table.axis)) / kAxisNudge;
  }
  const Eigen::MatrixXd normal = slopes.transpose() * slopes;
  const Eigen::MatrixXd line_per_miss =
      -(slopes * Eigen::MatrixXd(normal.ldlt().solve(line_per_unknown))).transpose();
  const double variance_px2 = misses.squaredNorm() / std::max(1, rows.num_rows - rows.num_cols);
  Evidence evidence{.covariance = variance_px2 * line_per_miss * line_per_miss.transpose(),
                    .camera_sensitivity = Eigen::MatrixXd(kMotionUnknowns, lens_unknowns(camera.lens))};
  const Camera given = camera;
  for (int i = 0; i < evidence.camera_sensitivity.cols(); ++i) {
    LensTerms lens = terms_of(given);
    lens[i] += kLensNudges[i] / 10;  // and so well within the loss
    camera = with_terms(given, lens);
    problem.Evaluate(options, nullptr, &misses_px, nullptr, nullptr);
    evidence.camera_sensitivity.col(i) = line_per_miss *
                                         (Eigen::VectorXd::Map(misses_px.data(), rows.num_rows) - misses) *
                                         10 / kLensNudges[i];
  }
  return evidence;
}

/// Gives the axis's errors; nothing when it fails.
std::optional<Evidence> adjust_table(MarkedTable& table, const std::vector<Glimpse>& glimpses, Camera camera,
                                     double side_mm) {
  constexpr double kLossPx = 2;  // over a marker's eight numbers; the stripe on one pulls its corners further
  ceres::Problem problem;
  for (const Glimpse& seen : glimpses) {
    problem.AddResidualBlock(new ceres::NumericDiffCostFunction<CornerMisses, ceres::CENTRAL, 8, 5, 3, 1>(
                                 new CornerMisses{&camera, &table, &seen, side_mm}),
                             new ceres::CauchyLoss(kLossPx), table.axis.data(), table.markers[seen.id].data(),
                             &table.angles_deg[seen.view]);
  }
  problem.SetParameterBlockConstant(&table.angles_deg.begin()->second);
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.logging_type = ceres::SILENT;
  options.max_num_iterations = 100;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  if (!summary.IsSolutionUsable()) return std::nullopt;
  return axis_errors(problem, table, camera);
}

void assess_markers(const MarkedTable& table, const std::vector<Glimpse>& glimpses,
                    const std::vector<MarkerView>& views, const Camera& camera, double side_mm,
                    Report& report) {
  std::map<std::size_t, ViewFit> fits;
  for (const Glimpse& seen : glimpses) {
    std::array<double, 8> misses_px{};
    CornerMisses{&camera, &table, &seen, side_mm}(table.axis.data(), table.markers.at(seen.id).data(),
                                                  &table.angles_deg.at(seen.view), misses_px.data());
    for (std::size_t i = 0; i < 4; ++i) {
      fits[seen.view].pixels.push_back(seen.pixels[i]);
      fits[seen.view].residuals_px.emplace_back(-misses_px[2 * i], -misses_px[2 * i + 1]);
    }
  }
  for (auto& [view, fit] : fits) {
    double squares = 0;
    for (const Eigen::Vector2d& residual : fit.residuals_px) squares += residual.squaredNorm();
    fit.name = views[view].name;
    fit.position = table.angles_deg.at(view);
    fit.rms_px = std::sqrt(squares / static_cast<double>(fit.pixels.size()));
    report.rms_px += squares / static_cast<double>(4 * glimpses.size());
    report.views.push_back(std::move(fit));
  }
  report.rms_px = std::sqrt(report.rms_px);
}

std::vector<Glimpse> glimpses_of(const std::vector<MarkerView>& views, const Camera& camera, double side_mm) {
  constexpr int kFewestViews = 2;  // a marker seen once says nothing, and is often a misreading
  std::vector<Glimpse> glimpses;
  std::map<int, int> counts;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (views[i].width != camera.width || views[i].height != camera.height) continue;
    for (const auto& [id, pixels] : views[i].markers) {
      const std::optional<Eigen::Isometry3d> pose = locate_marker(pixels, camera, side_mm);
      if (!pose) continue;
      glimpses.push_back({i, id, pixels, *pose});
      ++counts[id];
    }
  }
  std::erase_if(glimpses, [&](const Glimpse& seen) { return counts[seen.id] < kFewestViews; });
  return glimpses;
}

}  // namespace

Result solve_markers(const std::vector<MarkerView>& views, double side_mm, const Rig& rig,
                     const MotionOptions& options) {
  constexpr double kLeastArcDeg = 20;  // over less, small markers leave the axis centimetres off
  constexpr double kGoodArcDeg = 90;
  constexpr double kMostMissPx = 2;
  Result result{.rig = rig};
  Report& report = result.report;
  std::vector<Glimpse> glimpses = glimpses_of(views, rig.camera, side_mm);
  if (glimpses.empty()) {
    result.failure = phrase(
        "no ArUco marker was seen twice in pictures of {}x{}; light the table, use this camera's rig, and check that the pictures are not mirrored",
        rig.camera.width, rig.camera.height);
    return result;
  }
  MarkedTable table = level_table(glimpses);
  guess_turns(table, glimpses);
  const auto [least, most] =
      std::ranges::minmax_element(table.angles_deg, {}, [](const auto& entry) { return entry.second; });
  const double arc_deg = most->second - least->second;
  std::optional<Evidence> evidence =
      arc_deg < kLeastArcDeg ? std::nullopt : adjust_table(table, glimpses, rig.camera, side_mm);
  if (!evidence) {
    result.failure = phrase(
        "the markers turn through {:.0f} degrees, and give no axis; lay them flat on the table, and capture a whole turn",
        arc_deg);
    return result;
  }
  result.failure.clear();
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (!table.angles_deg.contains(i))
      report.rejected.push_back(
          {views[i].name, phrase("it shows no markers that agree with the other pictures")});
  }
  assess_markers(table, glimpses, views, rig.camera, side_mm, report);

  std::vector<Eigen::Vector2d> stops;
  for (const auto& [view, angle_deg] : table.angles_deg)
    stops.emplace_back(static_cast<double>(view), angle_deg);
  double radius_mm = side_mm;
  for (const auto& [id, marker] : table.markers) radius_mm = std::max(radius_mm, marker.head<2>().norm());
  const Eigen::Isometry3d camera_from_table = table.camera_from_table(table.axis.data());
  const double pixel_mm = camera_from_table.translation().z() / rig.camera.fx;
  measure_step(stops, to_degrees(report.rms_px * pixel_mm / radius_mm), options, report);
  check_distance(camera_from_table.translation().norm(), report);
  if (arc_deg < kGoodArcDeg)
    report.warnings.push_back(
        phrase("the markers turned through only {:.0f} degrees; capture a whole turn", arc_deg));
  if (report.rms_px > kMostMissPx) {
    report.warnings.push_back(phrase(
        "the markers' corners miss by {:.1f} px; lay them all flat on the table, and check the camera's calibration",
        report.rms_px));
  }

  const Eigen::Vector3d up = camera_from_table.linear().col(2);
  const auto [nearest, farthest] = std::ranges::minmax_element(
      glimpses, {}, [](const Glimpse& seen) { return seen.camera_from_marker(2, 3); });
  evidence->depth_mm = {nearest->camera_from_marker(2, 3), farthest->camera_from_marker(2, 3)};
  evidence->measured_step = report.step;
  evidence->origin_height_mm = options.origin_height_mm;
  result.rig.robot.reset();
  result.rig.motion = {
      .type = MotionType::Turntable,
      .direction = up,
      .origin_mm = camera_from_table.translation() - options.origin_height_mm.value_or(0) * up,
      // Such pictures are as a rule those of a scan.
      .step = report.step,
      .evidence = std::make_shared<Evidence>(std::move(*evidence)),
      .extra = rig.motion ? rig.motion->extra : Json()};
  report.uncertainty = uncertainty_of(result.rig);
  return result;
}

}  // namespace sheetlight::calibration

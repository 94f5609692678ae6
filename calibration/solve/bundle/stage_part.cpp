
#include "calibration/solve/bundle/parts.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/base/setting.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::size_t kMostPairedStops = 16;

std::string stage_need() { return phrase("capture the board at five or more stops of the stage"); }

Eigen::AngleAxisd turn_between(const Six& from, const Six& to) {
  return Eigen::AngleAxisd(
      Eigen::Matrix3d(to_isometry(to).linear() * to_isometry(from).linear().transpose()));
}

/// Numbers a symmetric board so that each view's turn from the one before is nearest to `expected`.
void number_by_step(std::vector<Sight>& sights, std::size_t ways, const Eigen::AngleAxisd& expected) {
  for (std::size_t i = 1; i < sights.size(); ++i) {
    const Eigen::AngleAxisd turn(expected.angle() * (*sights[i].stop - *sights[i - 1].stop), expected.axis());
    const Six predicted = to_pose(turn * to_isometry(sights[i - 1].pose));
    renumber(sights[i], ways, [&](const Six& pose) { return turn_between(predicted, pose).angle(); });
  }
}

/// The motion from one sight to another; nothing when it is lost in the noise.
std::optional<Stage> stage_through(Stage stage, const Sight& from, const Sight& to, double pixel_mm) {
  stage.start = from.pose;
  if (stage.type == MotionType::Linear) {
    const Eigen::Vector3d travel = to.centre_mm() - from.centre_mm();
    stage.set_line(travel.normalized(), from.centre_mm());
    return travel.norm() > 2 * pixel_mm ? std::optional(stage) : std::nullopt;
  }
  const Eigen::AngleAxisd turn = turn_between(from.pose, to.pose);
  if (turn.angle() < to_radians(0.5)) return std::nullopt;
  const Eigen::Vector3d shift = to.centre_mm() - turn * from.centre_mm();
  const Eigen::Vector3d point = (shift + turn.axis().cross(shift) / std::tan(turn.angle() / 2)) / 2;
  stage.set_line(turn.axis(), point + turn.axis().dot(from.centre_mm() - point) * turn.axis());
  return stage;
}

/// Of the motions through two sights, the one with the least median miss.
std::optional<Stage> best_stage(const Stage& blank, const std::vector<Sight>& sights, double pixel_mm) {
  std::optional<Stage> best;
  double least = HUGE_VAL;
  const std::size_t stride = 1 + sights.size() / kMostPairedStops;
  for (std::size_t i = 0; i < sights.size(); i += stride) {
    for (std::size_t j = i + 1; j < sights.size(); j += stride) {
      std::optional<Stage> stage = stage_through(blank, sights[i], sights[j], pixel_mm);
      if (!stage) continue;
      std::vector<double> misses;
      for (const Sight& sight : sights) misses.push_back(stage->miss_mm(sight));
      stage->wobble_mm = std::max(quantile(misses, 0.55), 0.01 * pixel_mm);
      if (stage->wobble_mm >= least) continue;
      least = stage->wobble_mm;
      best = stage;
    }
  }
  return best;
}

/// Steps beyond half a symmetric board's own turn are taken for shorter ones. This tries each way to number
/// the second view, and keeps one that moves far more like a turntable, or as well and by the expected step.
void try_longer_steps(std::vector<Sight>& sights, std::size_t ways, const MotionOptions& options,
                      double pixel_mm, std::optional<Stage>& stage) {
  constexpr double kFarBetter = 4;
  constexpr double kAsExpectedDeg = 2;
  const std::vector<Sight> seen = sights;
  const int stops = *seen[1].stop - *seen[0].stop;
  for (std::size_t way = 1; way < ways && stage && stops > 0; ++way) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(way) / static_cast<double>(ways);
    Eigen::AngleAxisd step =
        turn_between(seen[0].pose,
                     to_pose(to_isometry(seen[1].pose) * Eigen::AngleAxisd(angle, Eigen::Vector3d::UnitZ())));
    step.angle() /= stops;
    std::vector<Sight> trial = seen;
    number_by_step(trial, ways, step);
    const std::optional<Stage> other = best_stage(*stage, trial, pixel_mm);
    const bool expected =
        options.expected_step &&
        std::abs(to_degrees(step.angle()) - std::abs(*options.expected_step)) < kAsExpectedDeg;
    if (!other || (expected ? other->wobble_mm > std::max(stage->wobble_mm, pixel_mm)
                            : kFarBetter * other->wobble_mm + pixel_mm > stage->wobble_mm))
      continue;
    stage = other;
    sights = std::move(trial);
  }
}

std::vector<const Sight*> stops_of(const Bundle& bundle) {
  std::vector<const Sight*> stops;
  for (const Sight& sight : bundle.sights) {
    if (sight.stop) stops.push_back(&sight);
  }
  std::ranges::sort(stops, {}, [](const Sight* sight) { return *sight->stop; });
  return stops;
}

void set_positions(std::vector<Sight>& sights, const Stage& stage) {
  double step = 0;
  for (std::size_t i = 0; i < sights.size(); ++i) {
    sights[i].position = stage.position_of(sights[i].pose);
    if (i == 0 || stage.type == MotionType::Linear) continue;
    const int stops = std::max(1, *sights[i].stop - *sights[i - 1].stop);
    const double expected = sights[i - 1].position + (stops > 1 ? stops * step : 0);
    sights[i].position = expected + std::remainder(sights[i].position - expected, 360);
    step = (sights[i].position - sights[i - 1].position) / stops;
  }
}

/// A turning board cannot tell which end of its axis is up.
Eigen::Vector3d likely_up(const Eigen::Vector3d& axis) {
  const Eigen::Vector3d size = axis.cwiseAbs();
  if (size.y() >= size.x() && size.y() > 0.3) return -Eigen::Vector3d::UnitY();
  return size.z() > 0.15 ? -Eigen::Vector3d::UnitZ() : -Eigen::Vector3d::UnitX();
}

void fit_step(const std::vector<Eigen::Vector2d>& stops, double noise, std::string_view unit,
              Report& report) {
  const auto count = static_cast<double>(stops.size());
  Eigen::Vector2d mean = Eigen::Vector2d::Zero();
  for (const Eigen::Vector2d& stop : stops) mean += stop / count;
  Eigen::Matrix2d spread = Eigen::Matrix2d::Zero();
  std::vector<double> steps;
  for (std::size_t i = 0; i < stops.size(); ++i) {
    const Eigen::Vector2d offset = stops[i] - mean;
    spread += offset * offset.transpose();
    if (i == 0) continue;
    steps.push_back((stops[i].y() - stops[i - 1].y()) / std::max(1.0, stops[i].x() - stops[i - 1].x()));
  }
  report.step = median(steps);
  if (!(spread(0, 0) > 0)) return;
  const double slope = spread(0, 1) / spread(0, 0);
  const double squares = std::max(0.0, spread(1, 1) - slope * spread(0, 1));
  report.step_sigma = count > 2 ? std::sqrt(squares / (count - 2) / spread(0, 0)) : 0;
  double worst = 0;
  for (const Eigen::Vector2d& stop : stops) {
    worst = std::max(worst, std::abs(stop.y() - mean.y() - slope * (stop.x() - mean.x())));
  }
  const auto [least, most] = std::ranges::minmax(steps);
  // A stage that sticks catches up at the next stop, but one picture too few shifts all that follow.
  if (worst < 0.3 * std::abs(slope) && most - least < 0.6 * std::abs(slope)) {
    report.step = slope;
    if (worst < std::max(0.05 * std::abs(slope), 5 * noise)) return;
    report.warnings.push_back(phrase(
        "the stage moved unevenly, in steps of {:.3f} to {:.3f} {}, which would smear a scan; check its "
        "drive for slip and play",
        least, most, unit));
    return;
  }
  report.warnings.push_back(
      phrase("the steps between pictures vary from {:.3f} to {:.3f} {}, so their median is given; to "
             "measure the step, take one picture at each of a run of equal steps",
             least, most, unit));
}

}  // namespace

std::string add_stage(Bundle& bundle, const Observations& observations, const MotionOptions& options,
                      Report& report) {
  const MotionType type = options.type;
  std::vector<Sight> sights;
  for (auto& [view, sight] : sights_of(observations, bundle.camera, report.rejected)) {
    sight.stop = view->index;
    sights.push_back(std::move(sight));
  }
  if (sights.size() < 2) return too_few_views(sights.size(), report, stage_need());
  std::ranges::stable_sort(sights, {}, &Sight::stop);
  const std::size_t ways = observations.board.symmetries().size();
  number_by_step(sights, ways, Eigen::AngleAxisd::Identity());
  std::vector<double> turns_deg;
  for (std::size_t i = 1; i < sights.size(); ++i) {
    turns_deg.push_back(to_degrees(turn_between(sights[i / 2].pose, sights[i].pose).angle()));
  }
  const bool turns = type == MotionType::Turntable;
  if (!turns && median(turns_deg) > 5) {
    return phrase("the board turns between the pictures; fix it to the linear stage, or use {}",
                  task::kCalibrateTurntable);
  }
  const double pixel_mm = sights.front().centre_mm().z() / bundle.camera.fx;
  std::optional<Stage> stage =
      best_stage({.type = type, .half_size_mm = observations.board.extent_mm() / 2}, sights, pixel_mm);
  if (turns && sights.size() > 2) try_longer_steps(sights, ways, options, pixel_mm, stage);
  if (!stage && turns && (sights.back().centre_mm() - sights.front().centre_mm()).norm() > 20 * pixel_mm) {
    return phrase("the board slides without turning; fix it to the turntable, or use {}",
                  task::kCalibrateLinear);
  }
  if (!stage) {
    return turns ? phrase("the board does not turn between the {} pictures; {}", sights.size(), stage_need())
                 : phrase("the board does not move between the {} pictures; {}", sights.size(), stage_need());
  }
  const bool can_outvote = sights.size() >= 4;
  std::erase_if(sights, [&](const Sight& sight) {
    const double miss_mm = stage->miss_mm(sight);
    if (!can_outvote || miss_mm < std::max(8 * stage->wobble_mm, 3 * pixel_mm)) return false;
    report.rejected.push_back(
        {sight.name, phrase("its board is {:.2f} mm off the motion of the other views; it slipped, or the "
                            "picture is from another run",
                            miss_mm)});
    return true;
  });
  set_positions(sights, *stage);
  bundle.stage = stage;
  for (const Sight& sight : sights) bundle.add_stop(sight);
  return {};
}

Motion orient_stage(Bundle& bundle, const MotionOptions& options,
                    const std::optional<Eigen::Vector3d>& hint) {
  Stage& stage = *bundle.stage;
  const std::vector<const Sight*> stops = stops_of(bundle);
  const bool turns = stage.type == MotionType::Turntable;
  const double first = stops.front()->position;
  const double flip = options.flip_axis ? -1 : 1;
  const double agreement = hint    ? hint->dot(stage.direction())
                           : turns ? flip * likely_up(stage.direction()).dot(stage.direction())
                                   : stops.back()->position - first;
  const double sign = agreement < 0 ? -1 : 1;
  const Eigen::Isometry3d start = stage.moved(first) * to_isometry(stage.start);
  stage.start = to_pose(start);
  for (Sight& sight : bundle.sights) sight.position = sign * (sight.position - first);

  Motion motion{.type = stage.type, .direction = sign * stage.direction()};
  if (turns) {
    const Eigen::Vector2d rise = (start.linear().transpose() * motion.direction).head<2>();
    const double lowest_row = motion.direction.dot(start.translation() - stage.origin_mm()) -
                              rise.cwiseAbs().cwiseProduct(stage.half_size_mm).maxCoeff();
    motion.origin_mm =
        stage.origin_mm() + (lowest_row - options.origin_height_mm.value_or(0)) * motion.direction;
  } else if (options.origin_height_mm) {
    motion.up = -flip * Sight{.pose = stage.start}.plane().normalized();
    motion.origin_mm = start.translation() - *options.origin_height_mm * *motion.up;
  }
  stage.set_line(motion.direction, motion.origin_mm.value_or(stage.origin_mm()));
  return motion;
}

void measure_step(const std::vector<Eigen::Vector2d>& stops, double noise, const MotionOptions& options,
                  Report& report) {
  const bool turns = options.type == MotionType::Turntable;
  const std::string unit = turns ? phrase("degrees") : phrase("mm");
  fit_step(stops, noise, unit, report);
  const double step = *report.step;
  if (options.expected_step &&
      std::abs(step - *options.expected_step) > std::max(0.005 * std::abs(step), 4 * report.step_sigma)) {
    report.warnings.push_back(
        phrase("the step was measured as {:.4f} {}, not {}; scan with the measured step, or check the "
               "stage's count of steps{}",
               step, unit, *options.expected_step,
               turns ? phrase(" and which way is up") : phrase(" and the board's size")));
  }
}

void check_stage(const Bundle& bundle, const MotionOptions& options, Report& report) {
  const Stage& stage = *bundle.stage;
  const std::vector<const Sight*> stops = stops_of(bundle);
  const bool turns = stage.type == MotionType::Turntable;
  std::vector<Eigen::Vector2d> positions;
  for (const Sight* stop : stops) positions.emplace_back(*stop->stop, stop->position);
  measure_step(positions, turns ? to_degrees(stage.wobble_mm / stage.half_size_mm.mean()) : stage.wobble_mm,
               options, report);
  if (stops.size() < 5)
    report.warnings.push_back(phrase("the motion has only {} views; {}", stops.size(), stage_need()));

  const auto [low, high] = std::ranges::minmax(stops, {}, &Sight::position);
  const double span = high->position - low->position;
  const Eigen::Vector3d centre = stops.front()->centre_mm();
  if (turns && span < 45) {
    report.warnings.push_back(phrase(
        "the board turned through an arc of only {:.0f} degrees; capture 60 or more, to either side of facing the camera",
        span));
  }
  if (!turns && span < 0.08 * centre.z()) {
    report.warnings.push_back(phrase(
        "the board travelled only {:.1f} mm; capture it over the whole length that you will scan", span));
  }
  const double radius_mm = stage.direction().cross(centre - stage.origin_mm()).norm();
  if (turns && radius_mm < 0.15 * stage.half_size_mm.norm()) {
    report.warnings.push_back(
        phrase("the board's middle stands on the axis ({:.1f} mm from it), so it hardly travels; capture "
               "again with the board nearer the table's rim",
               radius_mm));
  }
  if (stage.wobble_mm > 3 * centre.z() / bundle.camera.fx) {
    report.warnings.push_back(
        phrase("the board strays {:.2f} mm from an ideal motion; fix it firmly to the stage and capture "
               "again, and check the camera's calibration",
               stage.wobble_mm));
  }
}

}  // namespace sheetlight::calibration

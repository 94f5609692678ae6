#include "acquisition/sources/saved_pictures.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/calibrate/from_pictures.hpp"
#include "jobs/calibrate/rig_files.hpp"
#include "sdk/python/native/native.hpp"

namespace sheetlight::python {
namespace {

using Paths = std::vector<Path>;

/// Writes the rig that `solve(progress)` finds, and returns what the command prints.
template <class Solve>
Json calibrated(const Path& output, const Solve& solve) {
  const calibration::Result result = interruptibly([&](const Progress& progress) {
    require_writable(output);
    calibration::Result solved = require_solved(solve(progress));
    write_rig(output, solved.rig);
    return solved;
  });
  warn_python(result.report.warnings);
  return to_json(result).set("warnings", Json::array_of(result.report.warnings));
}

ObservedPictures board_seen_in(const Paths& pictures, const std::string& board, const Progress& progress) {
  return observe_pictures({calibration::Board::parse(board), pictures}, brief_backend, progress);
}

ProfileOptions stripe_options_of(const Json& keywords) {
  ProfileOptions stripe;
  apply_keywords(keywords, bind_settings(stripe));
  stripe.validate();
  return stripe;
}

Json camera_step(const Paths& pictures, const std::string& board, const Json& keywords,
                 const std::optional<Path>& rig, const Path& output) {
  auto lens = calibration::LensChoice::Auto;
  apply_keywords(keywords, {{setting::kLensChoice, lens}});
  return calibrated(output, [&](const Progress& progress) {
    const Rig before = rig ? read_rig(*rig) : rig_to_replace(output);
    const ObservedPictures seen = board_seen_in(pictures, board, progress);
    calibration::Result result = calibration::solve_camera(seen.observations, before, lens, progress);
    stamp_from_pictures(result.rig, seen.files);
    return result;
  });
}

Json laser_step(const Paths& pictures, const std::string& board, const Paths& twins, int laser,
                const Json& keywords, const Path& rig, const Path& output) {
  calibration::LaserOptions options{.laser = laser};
  apply_keywords(keywords, {{setting::kSheetModel, options.sheet}});
  return calibrated(output, [&](const Progress& progress) {
    const Rig before = read_rig_for_laser(rig, laser);
    const BoardPictures stripes{calibration::Board::parse(board), pictures, true, twins};
    return calibration::solve_laser(observe_pictures(stripes, brief_backend, progress).observations, before,
                                    options, progress);
  });
}

Json motion_step(bool turntable, const Paths& pictures,
                 const std::variant<std::string, double>& board_or_marker_mm, std::optional<double> step,
                 std::optional<double> origin_height_mm, bool flip_axis, const Path& rig,
                 const Path& output) {
  const calibration::MotionOptions options{turntable ? MotionType::Turntable : MotionType::Linear, step,
                                           origin_height_mm, flip_axis};
  return calibrated(output, [&](const Progress& progress) {
    const Rig before = read_rig(rig);
    if (const auto* marker_mm = std::get_if<double>(&board_or_marker_mm))
      return calibrate_markers(pictures, *marker_mm, before, options, progress);
    const ObservedPictures seen =
        board_seen_in(pictures, std::get<std::string>(board_or_marker_mm), progress);
    return calibration::solve_motion(seen.observations, before, options, progress);
  });
}

Json direction_step(const std::optional<std::array<double, 3>>& direction, const Path& rig,
                    const Path& output) {
  return calibrated(output, [&](const Progress&) {
    return calibration::state_direction(
        direction ? std::optional(Eigen::Vector3d(direction->data())) : std::nullopt, read_rig(rig));
  });
}

Json heights_step(const std::vector<std::pair<double, Path>>& blocks, std::optional<double> mm_per_px,
                  const Json& keywords, const std::optional<Path>& rig, const Path& output) {
  const ProfileOptions stripe = stripe_options_of(keywords);
  std::vector<BlockPicture> pictures;
  for (const auto& [height_mm, path] : blocks) pictures.push_back({height_mm, path});
  return calibrated(output, [&](const Progress& progress) {
    return calibrate_heights(pictures, rig ? read_rig(*rig) : Rig{}, mm_per_px, stripe, progress);
  });
}

Json hand_eye_step(const Paths& pictures, const std::variant<std::string, double>& board_or_ball_mm,
                   const Path& poses, int laser, const Json& keywords, const Json& stripe_keywords,
                   const Path& rig, const Path& output) {
  std::optional<PoseFormat> format;
  apply_keywords(keywords, {{setting::kPoseFormat, format}});
  const ProfileOptions stripe = stripe_options_of(stripe_keywords);
  return calibrated(output, [&](const Progress& progress) {
    const Rig before = read_rig(rig);
    const PoseFile table = read_poses(poses, format);
    if (const auto* ball_mm = std::get_if<double>(&board_or_ball_mm))
      return calibrate_hand_eye_on_ball(pictures, table, *ball_mm, before, laser, stripe, progress);
    return calibrate_hand_eye(board_seen_in(pictures, std::get<std::string>(board_or_ball_mm), progress),
                              table, before, progress);
  });
}

}  // namespace

void define_calibrating(py::module_& module) {
  module.def("calibrate_camera", &camera_step);
  module.def("calibrate_laser", &laser_step);
  module.def("calibrate_motion", &motion_step);
  module.def("state_direction", &direction_step);
  module.def("calibrate_heights", &heights_step);
  module.def("calibrate_hand_eye", &hand_eye_step);
  module.def("calibrate_all", [](const Path& rig, const Path& output) {
    return calibrated(
        output, [&](const Progress& progress) { return calibration::solve_all(read_rig(rig), progress); });
  });
}

}  // namespace sheetlight::python

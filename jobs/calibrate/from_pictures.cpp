#include "jobs/calibrate/from_pictures.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "core/pictures/pictures.hpp"
#include "core/profile/find_stripe.hpp"

namespace sheetlight {
namespace {

std::vector<Path> pictures_in(const std::vector<Path>& paths) {
  std::vector<Path> pictures;
  for (const Path& path : paths) std::ranges::move(list_pictures(path), std::back_inserter(pictures));
  return pictures;
}

void require_a_pose_each(const std::vector<Path>& files, const PoseFile& poses) {
  if (poses.base_from_flange.size() == files.size()) return;
  throw InputError(phrase("there are {} pictures but {} poses", files.size(), poses.base_from_flange.size()),
                   remedy("give {} a row for each picture, in the order of their names", setting::kPoses));
}

}  // namespace

ObservedPictures observe_pictures(const BoardPictures& pictures,
                                  const std::function<std::shared_ptr<Backend>()>& backend,
                                  const Progress& progress) {
  // On the CPU each thread does better with a kernel of its own.
  const bool on_gpu = pictures.board.has_dots() && backend()->name() != "cpu";
  const std::shared_ptr<Vision> vision = on_gpu ? backend()->make_vision() : nullptr;
  const calibration::DetectOptions options{.vision = vision.get()};
  const std::vector<Path> files = pictures_in(pictures.paths);
  return {pictures.with_stripe
              ? observe_stripes(files, pictures_in(pictures.twins), pictures.board, options, progress)
              : observe_boards(files, pictures.board, options, progress),
          files};
}

std::vector<Eigen::Vector2d> stripe_pixels(const Image& picture, const ProfileOptions& options,
                                           std::optional<StripeDirection> direction) {
  const Stripe found = find_stripe(picture.view(), options, direction);
  std::vector<Eigen::Vector2d> pixels;
  for (int i = 0; i < std::ssize(found.peaks); ++i) {
    if (found.peaks[i].state != PeakState::Selected) continue;
    const int line = i / found.peaks_per_line;
    const Eigen::Vector2d pixel(line, found.peaks[i].position_px);
    pixels.push_back(found.direction == StripeDirection::Across ? pixel : pixel.reverse().eval());
  }
  return pixels;
}

calibration::Result calibrate_heights(const std::vector<BlockPicture>& pictures, const Rig& rig,
                                      std::optional<double> mm_per_px, const ProfileOptions& stripe,
                                      const Progress& progress) {
  std::vector<calibration::BlockView> views;
  for (const auto& [height_mm, path] : pictures) {
    progress.report(phrase("Finding the stripe"),
                    static_cast<double>(views.size()) / static_cast<double>(pictures.size()));
    const Image picture = read_at_own_depth(path);
    views.push_back(
        {path.string(), height_mm, picture.width(), picture.height(), stripe_pixels(picture, stripe)});
  }
  return solve_heights(views, rig, mm_per_px);
}

calibration::Result calibrate_markers(const std::vector<Path>& paths, double side_mm, const Rig& rig,
                                      const calibration::MotionOptions& options, const Progress& progress) {
  const std::vector<Path> files = pictures_in(paths);
  calibration::MarkerFinder finder;
  std::vector<calibration::MarkerView> views;
  for (const Path& file : files) {
    progress.report(phrase("Finding the markers"),
                    static_cast<double>(views.size()) / static_cast<double>(files.size()));
    const Image picture = read_picture(file);
    views.push_back({file.string(), picture.width(), picture.height(), finder.find(picture.view())});
  }
  return solve_markers(views, side_mm, rig, options);
}

calibration::Result calibrate_hand_eye(ObservedPictures pictures, const PoseFile& poses, const Rig& rig,
                                       const Progress& progress) {
  require_a_pose_each(pictures.files, poses);
  for (calibration::View& view : pictures.observations.views)
    view.flange_pose = poses.base_from_flange.at(view.index).matrix();
  return solve_hand_eye(pictures.observations, rig, poses.other_readings, progress);
}

calibration::Result calibrate_hand_eye_on_ball(const std::vector<Path>& paths, const PoseFile& poses,
                                               double diameter_mm, const Rig& rig, int laser,
                                               const ProfileOptions& stripe, const Progress& progress) {
  if (laser < 0 || laser >= std::ssize(rig.lasers))
    throw InputError(phrase("the rig has no laser {} to cut the ball with", laser),
                     remedy("run {} first", task::kCalibrateLaser));
  const std::vector<Path> files = pictures_in(paths);
  require_a_pose_each(files, poses);
  std::vector<calibration::BallView> views;
  for (const Path& file : files) {
    progress.report(phrase("Finding the stripe"),
                    static_cast<double>(views.size()) / static_cast<double>(files.size()));
    const Image picture = read_at_own_depth(file);
    views.push_back({file.string(), picture.width(), picture.height(),
                     stripe_pixels(picture, stripe, rig.lasers[laser].stripe_direction())});
  }
  return solve_ball_hand_eye(views, poses, diameter_mm, rig, laser, progress);
}

calibration::Result require_solved(calibration::Result result, const Path& origin) {
  if (result.solved()) return result;
  if (result.failure.starts_with(origin.string())) throw InputError(result.failure);
  throw InputError(fmt::format("{}: {}", origin.string(), result.failure));
}

}  // namespace sheetlight

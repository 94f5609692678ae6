#include "calibration/solve/bundle/model_choice.hpp"

#include <algorithm>
#include <cmath>

#include "calibration/solve/bundle/adjust.hpp"
#include "calibration/solve/bundle/statistics.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

/// The share by which a richer model must lower the held-out error. Two calibrations of an ordinary camera
/// differ by less.
constexpr double kLeastModelGain = 0.1;

double mean_miss_px(const Sight& sight, const Camera& camera) {
  double sum = 0;
  for (const Eigen::Vector2d& residual : residuals_px(sight, camera)) sum += residual.norm();
  return sum / static_cast<double>(sight.pixels.size());
}

/// A bundle of board points, solved in one model.
struct ModelTrial {
  Bundle bundle;
  bool solved = false;
  /// For each sight, the logarithm of its miss against the model from the others, so that one poor view does
  /// not rule. Empty when the others cannot judge every sight.
  Eigen::ArrayXd held_out;

  /// `near` says that the sights' noise is measured already, so that one adjustment will do.
  ModelTrial(Bundle start, bool near, const Progress& progress) : bundle(std::move(start)) {
    solved = near ? adjust(bundle, progress) : settle(bundle, progress);
    if (!solved || bundle.sights.size() < kFewestViewsToChoose) return;
    const std::vector<std::optional<Model>> without = analyse(bundle).without;
    Eigen::ArrayXd logarithms(std::ssize(without));
    for (int i = 0; i < std::ssize(without); ++i) {
      if (!without[i]) return;
      Sight sight = bundle.sights[i];
      without[i]->give_bow(sight);
      if (Sight alone = sight; locate(alone, without[i]->camera)) sight = std::move(alone);
      logarithms[i] = std::log(mean_miss_px(sight, without[i]->camera) + kLeastSigmaPx);
    }
    held_out = logarithms;
  }

  [[nodiscard]] bool beats(const ModelTrial& other, double least_gain = kLeastModelGain) const {
    if (!solved || !other.solved) return solved;
    return held_out.size() > 0 && held_out.size() == other.held_out.size() &&
           is_clear_gain(other.held_out - held_out, -std::log1p(-least_gain));
  }
};

Bundle with_bowed_board(Bundle bundle) {
  bundle.bows = {{bundle.sights.front().bow.half_size_mm}};
  return bundle;
}

Bundle with_flat_board(Bundle bundle) {
  bundle.bows.clear();
  for (Sight& sight : bundle.sights) sight.bow.terms_mm.setZero();
  return bundle;
}

Bundle with_camera(Bundle bundle, const Camera& camera) {
  bundle.camera = camera;
  for (Sight& sight : bundle.sights) {
    if (Sight moved = sight; locate(moved, camera)) sight = std::move(moved);
  }
  return bundle;
}

/// To a pinhole model a tilt looks like a centre that has moved by the focal length times its tangent.
Bundle with_tilted_lens(Bundle bundle) {
  Camera camera = *bundle.camera_guess;
  const Camera& pinhole = bundle.camera;
  camera.lens = bundle.camera_guess->lens = LensModel::Tilted;
  camera.tilt_rad = {std::atan((pinhole.cy - camera.cy) / pinhole.fy),
                     std::atan((camera.cx - pinhole.cx) / pinhole.fx)};
  camera.fx = camera.fy =
      std::min(pinhole.fx, pinhole.fy) / std::cos(std::hypot(camera.tilt_rad[0], camera.tilt_rad[1]));
  camera.distortion[0] = pinhole.distortion[0];
  return with_camera(std::move(bundle), camera);
}

/// Perspective says little of a fisheye's focal length, so several are tried.
Bundle with_fisheye_lens(const Bundle& bundle) {
  Camera camera = *bundle.camera_guess;
  camera.lens = LensModel::Fisheye;
  const double side = std::max(camera.width, camera.height);
  Bundle best = bundle;
  double least_px = HUGE_VAL;
  for (const double focal_px :
       {camera.fx, 0.2 * side, 0.27 * side, 0.35 * side, 0.45 * side, 0.6 * side, 0.8 * side}) {
    camera.fx = camera.fy = focal_px;
    Bundle trial = with_camera(bundle, camera);
    std::vector<double> misses_px;
    for (const Sight& sight : trial.sights) misses_px.push_back(mean_miss_px(sight, camera));
    if (const double miss_px = median(misses_px); miss_px < least_px) {
      least_px = miss_px;
      best = std::move(trial);
      best.camera_guess = camera;
    }
  }
  return best;
}

/// Whether a lens may be a fisheye: the pinhole model sees 30 degrees to the corners, or fits badly.
bool may_be_fisheye(const ModelTrial& pinhole) {
  constexpr double kWideTangent = 0.58;
  constexpr double kBadFitPx = 0.5;
  const Camera& camera = pinhole.bundle.camera;
  return !pinhole.solved || std::hypot(camera.width, camera.height) / 2 > kWideTangent * camera.fx ||
         pinhole.bundle.sights.front().sigma_px > kBadFitPx;
}

double off_centre_px(const Camera& camera) {
  return std::hypot(camera.cx - camera.width / 2.0, camera.cy - camera.height / 2.0);
}

/// A centre that is this far off shows a tilt by itself, so any steady gain confirms it.
double least_gain_for_tilt(const Camera& pinhole) {
  constexpr double kFarOffCentre = 0.15;  // of the longer side
  constexpr double kAnyGain = 0.01;
  return off_centre_px(pinhole) > kFarOffCentre * std::max(pinhole.width, pinhole.height) ? kAnyGain
                                                                                          : kLeastModelGain;
}

}  // namespace

bool is_clear_gain(const Eigen::ArrayXd& gains, double least) {
  constexpr double kStandardErrors = 2.5;
  const auto count = static_cast<double>(gains.size());
  const double error = std::sqrt((gains - gains.mean()).square().sum() / (count * (count - 1)));
  return gains.mean() > std::max(least, kStandardErrors * error);
}

bool choose_camera(Bundle& bundle, std::optional<LensModel> lens, const Progress& progress) {
  ModelTrial flat(lens == LensModel::Fisheye ? with_fisheye_lens(bundle) : bundle, false, progress);
  if (lens == LensModel::Tilted)
    flat = {with_tilted_lens(flat.solved ? flat.bundle : bundle), false, progress};
  if (bundle.sights.size() < kFewestViewsToChoose) {
    bundle = std::move(flat.bundle);
    return flat.solved;
  }
  // A bow and a wrong lens can stand in for each other, so the lenses compete with the bow free.
  ModelTrial best(with_bowed_board(flat.solved ? flat.bundle : bundle), flat.solved, progress);
  if (!lens && may_be_fisheye(flat)) {
    ModelTrial fisheye(with_bowed_board(with_fisheye_lens(bundle)), false, progress);
    if (fisheye.beats(best)) best = std::move(fisheye);
  }
  if (!lens && flat.solved) {
    // A true tilt explains why the pinhole's centre lies off the middle. One that moves it further off only
    // mimics something else, such as a print that is longer one way.
    ModelTrial tilted(with_bowed_board(with_tilted_lens(flat.bundle)), true, progress);
    if (off_centre_px(tilted.bundle.camera) < off_centre_px(flat.bundle.camera) &&
        tilted.beats(best, least_gain_for_tilt(flat.bundle.camera)))
      best = std::move(tilted);
  }
  if (best.bundle.camera.lens != flat.bundle.camera.lens)
    flat = {with_flat_board(best.bundle), true, progress};
  const bool bowed = best.beats(flat);
  const bool unsettled = bowed || flat.bundle.camera.lens != lens.value_or(LensModel::Pinhole);
  bundle = std::move(bowed ? best.bundle : flat.bundle);
  return unsettled ? settle(bundle, progress) : flat.solved;
}

void choose_bows(Bundle& bundle, std::size_t first, const Progress& progress) {
  std::vector<Eigen::Vector2d> judged;
  for (std::size_t i = 0; i < bundle.sights.size(); ++i) {
    const Eigen::Vector2d half_size_mm = bundle.sights[i].bow.half_size_mm;
    if (std::ranges::count(judged, half_size_mm) > 0) continue;
    judged.push_back(half_size_mm);
    Bundle points = points_alone(bundle);
    std::erase_if(points.sights, [&](const Sight& sight) { return sight.bow.half_size_mm != half_size_mm; });
    if (i < first || points.sights.size() < kFewestViewsToChoose) continue;
    const ModelTrial flat(with_flat_board(points), false, progress);
    const ModelTrial bowed(with_bowed_board(flat.bundle), true, progress);
    if (flat.solved && bowed.beats(flat)) bundle.bows.push_back(bowed.bundle.bows.front());
  }
  for (Sight& sight : bundle.sights) bundle.give_bow(sight);
}

}  // namespace sheetlight::calibration

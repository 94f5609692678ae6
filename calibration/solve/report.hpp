#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calibration/solve/uncertainty.hpp"
#include "core/base/setting.hpp"
#include "core/geometry/observations.hpp"

namespace sheetlight::calibration {

/// How well one view agrees with the result.
struct ViewFit {
  std::string name;
  double rms_px = 0;
  /// Its stripe's distance from the sheet, or its board's from where the motion puts it.
  std::optional<double> rms_mm;
  std::optional<double> position;  ///< Along the motion, in mm or degrees from the first view.
  /// Each board point, and how far it lies from where the result puts it.
  std::vector<Eigen::Vector2d> pixels;
  std::vector<Eigen::Vector2d> residuals_px;
};

/// The evidence for a calibration step. A held-out error is that of each view against the result from all
/// the others; it is absent when the others alone would not do.
struct Report {
  std::vector<ViewFit> views;  ///< Those that were used.
  std::vector<RejectedView> rejected;
  std::vector<std::string> warnings;  ///< Each says what to capture next.

  double rms_px = 0;  ///< Of the board points.
  std::optional<double> held_out_px;
  /// With a laser, of the stripe's points from the sheet, trimmed at 3 x 1.4826 x their median distance;
  /// otherwise of the board from where the motion puts it.
  std::optional<double> rms_mm;
  std::optional<double> held_out_mm;
  int points = 0;  ///< Stripe points within the trim.
  /// Of the worst laser: `rms_mm` along the camera's rays, and how far its sheet is from flat.
  std::optional<double> depth_rms_mm;
  std::optional<double> bow_mm;
  /// From highest to lowest, of the worst board that is not taken to be flat.
  std::optional<double> board_bow_mm;
  std::optional<Uncertainty> uncertainty;
  /// From solving all: how far that moved points, in the mean square, and the uncertainty stated before.
  std::optional<double> moved_mm;
  double stated_before_mm = 0;
  /// From blocks: a pixel along the stripe on the table, and how far the sheet is taken to lean from square.
  std::optional<double> mm_per_px;
  double lean_deg = 0;

  /// The travel from one picture to the next as measured, in mm or degrees, signed as a scan's step.
  std::optional<double> step;
  double step_sigma = 0;
};

struct Result {
  /// Why the set cannot be solved, and what to capture, in one line. Empty on success.
  std::string failure = "not solved";
  Rig rig;  ///< The rig that was given, with the new part and its evidence.
  Report report;

  [[nodiscard]] bool solved() const { return failure.empty(); }
};

/// The word and the label of a lens's model.
const SettingChoice& lens_choice(LensModel lens);

/// The keys of `sheetlight calibrate --json`, less the warnings.
Json to_json(const Result& result);
/// The same for people, in several lines, less the warnings.
std::string describe(const Result& result);

}  // namespace sheetlight::calibration

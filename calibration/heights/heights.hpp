#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calibration/solve/report.hpp"
#include "core/base/setting.hpp"

/// A laser, a table and a slide from blocks of known height, without a board.
///
/// A point of the stripe that is seen along the ray r lies h = (l . r) / (g . r) above the table, where l is
/// the stripe's line on the table and g is a multiple of the sheet's normal. The blocks give g, and so every
/// height. That leaves one number open, the size of everything along the stripe. It comes from the scale, or
/// without one from taking the sheet to stand square on the table.
namespace sheetlight::calibration {

struct BlockView {
  std::string name;
  double height_mm = 0;
  int width = 0;  ///< Of the picture.
  int height = 0;
  std::vector<Eigen::Vector2d> stripe_px;  ///< Over the table and the block, in order.
};

/// Needs two different heights, and a camera in `rig`, a scale along the stripe on the table, or both.
/// Without a camera the rig gets one without distortion. Its lasers and motion are replaced. In the report, a
/// view's `position` is the height that its block measures.
Result solve_heights(const std::vector<BlockView>& views, const Rig& rig, std::optional<double> mm_per_px);

}  // namespace sheetlight::calibration

namespace sheetlight::setting {
inline constexpr Setting kStripeScale{.name = "scale",
                                      .label = Words("Scale"),
                                      .help = Words("The length of a pixel along the stripe, on the table"),
                                      .unit = "mm/px",
                                      .shape = "MM_PER_PX",
                                      .range = kAboveZero,
                                      .decimals = 5,
                                      .unset = Words("From the camera")};
}  // namespace sheetlight::setting

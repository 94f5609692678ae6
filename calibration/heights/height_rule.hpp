#pragma once

#include <array>
#include <optional>
#include <vector>

#include "calibration/heights/block_stripe.hpp"
#include "calibration/heights/heights.hpp"

/// The rule that turns pixels into heights, and the rig that it stands for.
namespace sheetlight::calibration {

/// The focal lengths that a camera made from a scale may have, in sides of its picture.
inline constexpr double kShortestLens = 0.5;
inline constexpr double kLongestLens = 20;

struct Block {
  const BlockView* view;
  StraightRun table;
  StraightRun top;
};

/// Heights from pixels without distortion: offset = height * (terms . (1, along, offset)), where along and
/// offset are from the middle of the table's line.
struct HeightRule {
  StraightRun table;
  Eigen::Vector3d terms = Eigen::Vector3d::Zero();

  [[nodiscard]] Eigen::Vector3d place(const Eigen::Vector2d& pixel) const {
    return {1, table.along.dot(pixel - table.middle), table.offset_px(pixel)};
  }
  [[nodiscard]] double height_mm(const Eigen::Vector2d& pixel) const {
    return table.offset_px(pixel) / terms.dot(place(pixel));
  }
  /// A pixel of a block's top, as if the table in its picture lay on the common line. A light bed gives a
  /// little under each block, and only the step is known.
  [[nodiscard]] Eigen::Vector2d levelled(const Block& block, const Eigen::Vector2d& pixel) const {
    const Eigen::Vector2d foot =
        block.table.middle + block.table.along.dot(pixel - block.table.middle) * block.table.along;
    return pixel - table.offset_px(foot) * Eigen::Vector2d(-table.along.y(), table.along.x());
  }
  [[nodiscard]] double step_mm(const Block& block) const {
    return height_mm(levelled(block, block.top.middle));
  }
};

/// The least and the most share by which a mm of height may enlarge things.
using Perspectives = std::array<double, 2>;

HeightRule fit_rule(const std::vector<Block>& blocks, const Perspectives& bounds);

/// With a camera and a scale, a square sheet fixes the perspective far better than blocks can, and a lean
/// follows from them very poorly. So the sheet is square unless the blocks object.
std::optional<Perspectives> square_perspective(const std::vector<Block>& blocks, const Camera& camera,
                                               double mm_per_px);

/// What a pixel along the stripe measures when the sheet stands square on the table.
double square_mm_per_px(const HeightRule& rule, const Camera& camera);

/// The camera, if `rig` has none, and the sheet and the table. False when the rule fits no rig.
bool place_rig(const HeightRule& rule, const BlockView& view, std::optional<double> mm_per_px, Rig& rig);

}  // namespace sheetlight::calibration

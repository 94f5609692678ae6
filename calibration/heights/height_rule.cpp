#include "calibration/heights/height_rule.hpp"

#include <algorithm>
#include <cmath>

namespace sheetlight::calibration {
namespace {

/// A rule as a camera sees it: l and g of heights.hpp.
struct RuleInRays {
  Eigen::Vector3d line;
  Eigen::Vector3d sheet;
  std::array<Eigen::Vector3d, 2> rays;  ///< Through the middle of the table's line, and a pixel along it.

  RuleInRays(const HeightRule& rule, const Camera& camera) {
    const auto in_rays = [&](const auto& of_pixel) {
      const double centre = of_pixel(Eigen::Vector2d(camera.cx, camera.cy));
      return Eigen::Vector3d(of_pixel(Eigen::Vector2d(camera.cx + camera.fx, camera.cy)) - centre,
                             of_pixel(Eigen::Vector2d(camera.cx, camera.cy + camera.fy)) - centre, centre);
    };
    line = in_rays([&](const Eigen::Vector2d& pixel) { return rule.table.offset_px(pixel); });
    sheet = in_rays([&](const Eigen::Vector2d& pixel) { return rule.terms.dot(rule.place(pixel)); });
    for (int i = 0; i < 2; ++i) {
      const Eigen::Vector2d pixel = rule.table.middle + i * rule.table.along;
      rays[i] = {(pixel.x() - camera.cx) / camera.fx, (pixel.y() - camera.cy) / camera.fy, 1};
    }
    if (sheet.dot(rays[0]) > 0) return;
    line = -line;
    sheet = -sheet;
  }

  [[nodiscard]] Eigen::Vector3d line_across_sheet() const {
    return line - line.dot(sheet) / sheet.squaredNorm() * sheet;
  }
  /// What a pixel along the stripe measures when the sheet stands square on the table. One that leans by an
  /// angle makes it larger by 1 / cosine.
  [[nodiscard]] double square_mm_per_px() const {
    return (rays[1] / sheet.dot(rays[1]) - rays[0] / sheet.dot(rays[0])).norm() * line_across_sheet().norm();
  }
};

/// Without distortion, and with the focal length at which the sheet stands square on the table. Where the
/// stripe moves too fast for that, it is the camera that looks squarely down.
Camera camera_for(const HeightRule& rule, const BlockView& view, double mm_per_px) {
  Camera camera{.width = view.width,
                .height = view.height,
                .cx = (view.width - 1) / 2.0,
                .cy = (view.height - 1) / 2.0};
  const auto too_long = [&](double focal_px) {
    camera.fx = camera.fy = focal_px;
    return RuleInRays(rule, camera).square_mm_per_px() < mm_per_px;
  };
  double shortest = kShortestLens * std::max(view.width, view.height);
  double longest = 2 * kLongestLens * std::max(view.width, view.height);
  if (too_long(shortest)) {
    camera.fx = camera.fy = 1 / (rule.terms.z() * mm_per_px);
    return camera;
  }
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (shortest + longest) / 2;
    (too_long(middle) ? longest : shortest) = middle;
  }
  return camera;
}

/// False when no table in front of the camera has these heights.
bool place_sheet_and_table(const RuleInRays& rule, double lean_cosine, Rig& rig) {
  const Eigen::Vector3d across = rule.line_across_sheet();
  const Eigen::Vector3d plane = rule.sheet * lean_cosine / across.norm();
  const Eigen::Vector3d origin_mm = rule.rays[0] / plane.dot(rule.rays[0]);
  // The sheet may lean either way; this way the table faces the camera more.
  const Eigen::Vector3d up =
      lean_cosine * across.normalized() - std::sqrt(1 - lean_cosine * lean_cosine) * plane.normalized();
  if (!(up.dot(origin_mm) < 0)) return false;
  rig.lasers = {{.normal = plane.normalized(), .distance_mm = 1 / plane.norm()}};
  rig.motion = {.direction = (plane.dot(up) * up - plane).normalized(), .origin_mm = origin_mm, .up = up};
  rig.robot.reset();
  return true;
}

}  // namespace

HeightRule fit_rule(const std::vector<Block>& blocks, const Perspectives& bounds) {
  // A block's line is known to about this, and the camera is seldom a third nearer one end of the stripe.
  constexpr double kLinePx = 0.2;
  constexpr double kUsualLean = 0.3;
  std::vector<Eigen::Vector2d> on_table;
  for (const Block& block : blocks)
    on_table.insert(on_table.end(), block.table.pixels.begin(), block.table.pixels.end());
  HeightRule rule{StraightRun(std::move(on_table))};
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  double px_per_mm = 0;
  for (const Block& block : blocks) {
    for (const double side : {-1, 1}) {
      const Eigen::Vector3d place =
          rule.place(rule.levelled(block, block.top.middle + side * block.top.spread_px * block.top.along));
      const Eigen::Vector3d row = block.view->height_mm * place;
      normal += row * row.transpose();
      sum += row * place.z();
      px_per_mm = std::max(px_per_mm, std::abs(place.z()) / block.view->height_mm);
    }
  }
  normal(1, 1) += std::pow(kLinePx * rule.table.spread_px / (kUsualLean * px_per_mm), 2);
  rule.terms = normal.inverse() * sum;
  const double perspective = std::clamp(rule.terms.z(), bounds[0], bounds[1]);
  if (perspective == rule.terms.z()) return rule;
  rule.terms << normal.topLeftCorner<2, 2>().inverse() * (sum - normal.col(2) * perspective).head<2>(),
      perspective;
  return rule;
}

std::optional<Perspectives> square_perspective(const std::vector<Block>& blocks, const Camera& camera,
                                               double mm_per_px) {
  constexpr double kObjectionPx = 0.1;  // half of what a block's line is known to
  const HeightRule free = fit_rule(blocks, {0, HUGE_VAL});
  double perspective = free.terms.z();
  if (!(perspective > 0)) return std::nullopt;
  // The scale goes nearly as one over the perspective, so this converges.
  for (int round = 0; round < 30; ++round)
    perspective *=
        RuleInRays(fit_rule(blocks, {perspective, perspective}), camera).square_mm_per_px() / mm_per_px;
  const HeightRule square = fit_rule(blocks, {perspective, perspective});
  const auto agrees = [&](const Block& block) {
    return std::abs((square.step_mm(block) - free.step_mm(block)) * free.terms.x()) < kObjectionPx;
  };

  return std::ranges::all_of(blocks, agrees) ? std::optional(Perspectives{perspective, perspective})
                                             : std::nullopt;
}

double square_mm_per_px(const HeightRule& rule, const Camera& camera) {
  return RuleInRays(rule, camera).square_mm_per_px();
}

bool place_rig(const HeightRule& rule, const BlockView& view, std::optional<double> mm_per_px, Rig& rig) {
  if (rig.camera.width == 0) rig.camera = camera_for(rule, view, *mm_per_px);
  const RuleInRays rays(rule, rig.camera);
  constexpr double kRoundedSquare = 1 - 1e-4;
  const double cosine = mm_per_px ? rays.square_mm_per_px() / *mm_per_px : 1;
  return rule.terms.z() > 0 && place_sheet_and_table(rays, cosine < kRoundedSquare ? cosine : 1, rig);
}

}  // namespace sheetlight::calibration

#include "calibration/heights/heights.hpp"

#include <algorithm>
#include <cmath>

#include "calibration/heights/block_stripe.hpp"
#include "core/geometry/evidence.hpp"

namespace sheetlight::calibration {
namespace {

/// The focal lengths that a camera made from a scale may have, in sides of its picture.
constexpr double kShortestLens = 0.5;
constexpr double kLongestLens = 20;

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
};

/// The table's run is the one that stays put from picture to picture; failing that, the one that reaches
/// further.
void find_table(std::vector<Block>& blocks) {
  constexpr double kClearlyNearerPx = 2;
  const std::vector<Block> all = blocks;
  for (Block& block : blocks) {
    const auto wandering_px = [&](const StraightRun& run) {
      double most = 0;
      for (const Block& other : all) {
        most = std::max(most, std::min(std::abs(other.table.offset_px(run.middle)),
                                       std::abs(other.top.offset_px(run.middle))));
      }
      return most;
    };
    const double lead_px = wandering_px(block.table) - wandering_px(block.top);
    if (std::abs(lead_px) > kClearlyNearerPx ? lead_px > 0 : block.top.spread_px > block.table.spread_px)
      std::swap(block.table, block.top);
  }
}

bool heights_differ(const std::vector<Block>& blocks) {
  return std::ranges::any_of(
      blocks, [&](const Block& block) { return block.view->height_mm != blocks[0].view->height_mm; });
}

/// `least_perspective` is the least share by which a mm of height may enlarge things.
HeightRule fit_rule(const std::vector<Block>& blocks, double least_perspective) {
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
          rule.place(block.top.middle + side * block.top.spread_px * block.top.along);
      const Eigen::Vector3d row = block.view->height_mm * place;
      normal += row * row.transpose();
      sum += row * place.z();
      px_per_mm = std::max(px_per_mm, std::abs(place.z()) / block.view->height_mm);
    }
  }
  normal(1, 1) += std::pow(kLinePx * rule.table.spread_px / (kUsualLean * px_per_mm), 2);
  rule.terms = normal.inverse() * sum;
  if (rule.terms.z() >= least_perspective) return rule;
  rule.terms << normal.topLeftCorner<2, 2>().inverse() * (sum - normal.col(2) * least_perspective).head<2>(),
      least_perspective;
  return rule;
}

/// A rule as a camera sees it: l and g of the header.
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
  rig.motion = {.direction = (plane - plane.dot(up) * up).normalized(), .origin_mm = origin_mm, .up = up};
  rig.robot.reset();
  return true;
}

void assess_blocks(const std::vector<Block>& blocks, const HeightRule& rule, double least_perspective,
                   Report& report) {
  double squares = 0;
  std::vector<double> held_out_mm;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    double own = 0;
    for (const Eigen::Vector2d& pixel : block.table.pixels) own += std::pow(rule.height_mm(pixel), 2);
    for (const Eigen::Vector2d& pixel : block.top.pixels)
      own += std::pow(rule.height_mm(pixel) - block.view->height_mm, 2);
    const auto count = static_cast<int>(block.table.pixels.size() + block.top.pixels.size());
    squares += own;
    report.points += count;
    report.views.push_back({.name = block.view->name,
                            .rms_mm = std::sqrt(own / count),
                            .position = rule.height_mm(block.top.middle)});
    std::vector<Block> others = blocks;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    if (heights_differ(others))
      held_out_mm.push_back(fit_rule(others, least_perspective).height_mm(block.top.middle) -
                            block.view->height_mm);
  }
  report.rms_mm = std::sqrt(squares / report.points);
  if (held_out_mm.empty()) {
    report.warnings.push_back(phrase("two heights leave nothing to check the result by; add a third block"));
    return;
  }
  report.held_out_mm = Eigen::VectorXd::Map(held_out_mm.data(), std::ssize(held_out_mm)).norm() /
                       std::sqrt(held_out_mm.size());
}

void doubt_blocks(const std::vector<Block>& blocks, const HeightRule& rule, Report& report) {
  constexpr double kMostMissPx = 3;
  for (const Block& block : blocks) {
    const double measured_mm = rule.height_mm(block.top.middle);
    if (std::abs(rule.table.offset_px(block.table.middle)) > kMostMissPx) {
      report.warnings.push_back(phrase(
          "the stripe on the table lies elsewhere in {}; keep the camera, the laser and the table still",
          block.view->name));
    } else if (std::abs((measured_mm - block.view->height_mm) * rule.terms.x()) > kMostMissPx) {
      report.warnings.push_back(
          phrase("the block in {} measures {:.2f} mm, not {}; check each picture's height", block.view->name,
                 measured_mm, block.view->height_mm));
    }
  }
}

std::vector<Block> blocks_in(const std::vector<BlockView>& views, const Camera& camera, Report& report) {
  std::vector<Block> blocks;
  for (const BlockView& view : views) {
    if (view.width != camera.width || view.height != camera.height) {
      report.rejected.push_back({view.name, phrase("it has {}x{} pixels, but the camera {}x{}", view.width,
                                                   view.height, camera.width, camera.height)});
      continue;
    }
    std::vector<Eigen::Vector2d> pixels;
    for (const Eigen::Vector2d& pixel : view.stripe_px) {
      if (const auto ray = camera.unproject(pixel))
        pixels.emplace_back(camera.cx + camera.fx * ray->x(), camera.cy + camera.fy * ray->y());
    }
    if (const auto runs = two_levels(std::move(pixels))) {
      blocks.push_back({&view, (*runs)[0], (*runs)[1]});
    } else {
      report.rejected.push_back(
          {view.name,
           phrase("the stripe shows no step; lay it over both the table and the block's flat top")});
    }
  }
  find_table(blocks);
  return blocks;
}

}  // namespace

Result solve_heights(const std::vector<BlockView>& views, const Rig& rig, std::optional<double> mm_per_px) {
  constexpr double kScaleTolerance = 0.03;
  Result result{.rig = rig};
  Report& report = result.report;
  const bool has_camera = rig.camera.width > 0;
  if (views.empty() || (!has_camera && !mm_per_px))
    return {.failure =
                phrase("blocks need their pictures, and a calibrated camera or {}", setting::kStripeScale)};
  const std::vector<Block> blocks =
      blocks_in(views, has_camera ? rig.camera : Camera{views[0].width, views[0].height, 1, 1}, report);
  if (!heights_differ(blocks)) {
    result.failure = phrase("blocks of two or more different heights are needed");
    for (const RejectedView& view : report.rejected)
      result.failure += fmt::format("; {}: {}", view.name, view.reason);
    return result;
  }
  const double least_perspective =
      has_camera ? 0 : 1 / (kLongestLens * std::max(views[0].width, views[0].height) * *mm_per_px);
  const HeightRule rule = fit_rule(blocks, least_perspective);
  if (!has_camera) result.rig.camera = camera_for(rule, views[0], *mm_per_px);
  const RuleInRays rays(rule, result.rig.camera);
  const double cosine = mm_per_px ? rays.square_mm_per_px() / *mm_per_px : 1;
  if (rule.terms.z() <= 0 || !place_sheet_and_table(rays, std::min(cosine, 1.0), result.rig)) {
    result.failure = phrase(
        "the blocks do not show how far away the table is; check their heights, and add a much taller one");
    return result;
  }
  result.failure.clear();
  assess_blocks(blocks, rule, least_perspective, report);
  doubt_blocks(blocks, rule, report);
  report.mm_per_px = rays.square_mm_per_px() / std::min(cosine, 1.0);
  report.lean_deg = to_degrees(std::acos(std::min(cosine, 1.0)));
  if (cosine > 1 + kScaleTolerance) {
    report.warnings.push_back(phrase(
        "the camera and the blocks give {:.5f} mm a pixel at least, not {}; check the scale and the heights",
        *report.mm_per_px, *mm_per_px));
  }
  const double table_mm = result.rig.motion->origin_mm->z();
  const double tallest_mm = std::ranges::max(views, {}, &BlockView::height_mm).height_mm;
  result.rig.lasers[0].evidence = std::make_shared<Evidence>(
      Evidence{.depth_mm = DepthRange{std::max(table_mm - tallest_mm, table_mm / 2), table_mm},
               .unexplained_mm = report.held_out_mm});
  return result;
}

}  // namespace sheetlight::calibration

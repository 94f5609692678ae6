#include "calibration/heights/heights.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "calibration/heights/height_rule.hpp"
#include "core/geometry/evidence.hpp"

namespace sheetlight::calibration {
namespace {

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

/// Along the stripe and up, in mm, at the ends and the middle of the stripe on the table and on each block.
Eigen::VectorXd probe_places_mm(const std::vector<Block>& blocks, const Rig& rig) {
  const Camera& camera = rig.camera;
  const Motion& motion = *rig.motion;
  const Eigen::Vector3d along = motion.direction.cross(*motion.up);
  std::vector<double> places_mm;
  for (const Block& block : blocks) {
    for (const StraightRun* run : {&block.table, &block.top}) {
      for (const double side : {-1, 0, 1}) {
        const Eigen::Vector2d pixel =
            run->middle +
            (side * block.table.spread_px + block.table.along.dot(block.table.middle - run->middle)) *
                block.table.along;
        const Eigen::Vector3d ray((pixel.x() - camera.cx) / camera.fx, (pixel.y() - camera.cy) / camera.fy,
                                  1);
        const Eigen::Vector3d place =
            rig.lasers[0].intersect(ray).value_or(*motion.origin_mm) - *motion.origin_mm;
        places_mm.insert(places_mm.end(), {along.dot(place), motion.up->dot(place)});
      }
    }
  }
  return Eigen::VectorXd::Map(places_mm.data(), std::ssize(places_mm));
}

/// The part of the heights' errors that carries along the stripe, which noise does not.
double crookedness_mm(const std::vector<Block>& blocks, const HeightRule& rule) {
  constexpr std::size_t kBeyondSpeckle = 12;  // pixels
  double products = 0;
  double count = 0;
  for (const Block& block : blocks) {
    for (const auto& [run, height_mm] : {std::pair(&block.table, 0.0), {&block.top, block.view->height_mm}}) {
      for (std::size_t i = kBeyondSpeckle; i < run->pixels.size(); ++i, ++count)
        products += (rule.height_mm(run->pixels[i]) - height_mm) *
                    (rule.height_mm(run->pixels[i - kBeyondSpeckle]) - height_mm);
    }
  }
  return std::sqrt(std::max(0.0, products / count));
}

/// Shifts and turns each run by its own standard error, and sees how far that moves points. The runs'
/// crookedness comes on top. Where blocks left out are missed by more, that counts instead.
Uncertainty blocks_uncertainty(const std::vector<Block>& blocks, const HeightRule& rule,
                               const std::function<std::optional<Rig>(const std::vector<Block>&)>& solve,
                               const Result& result) {
  const Eigen::VectorXd places_mm = probe_places_mm(blocks, result.rig);
  Eigen::ArrayXd variances_mm2 = Eigen::ArrayXd::Zero(places_mm.size());
  for (std::size_t trial = 0; trial < 4 * blocks.size(); ++trial) {
    std::vector<Block> moved = blocks;
    StraightRun& run = trial % 2 == 0 ? moved[trial / 4].table : moved[trial / 4].top;
    double squares = 0;
    for (const Eigen::Vector2d& pixel : run.pixels) squares += std::pow(run.offset_px(pixel), 2);
    const Eigen::Vector2d shift = Eigen::Vector2d(-run.along.y(), run.along.x()) * std::sqrt(squares) /
                                  static_cast<double>(run.pixels.size());
    std::vector<Eigen::Vector2d> pixels = run.pixels;
    for (Eigen::Vector2d& pixel : pixels)
      pixel += shift * (trial % 4 < 2 ? 1 : run.along.dot(pixel - run.middle) / run.spread_px);
    run = StraightRun(std::move(pixels));
    if (const std::optional<Rig> rig = solve(moved))
      variances_mm2 += (probe_places_mm(blocks, *rig) - places_mm).array().square();
  }
  const double rms_mm =
      std::max(std::hypot(std::sqrt(2 * variances_mm2.mean()), crookedness_mm(blocks, rule)),
               result.report.held_out_mm.value_or(0));
  return {.rms_mm = rms_mm,
          .worst_mm = std::max(rms_mm, std::sqrt(variances_mm2.maxCoeff())),
          .shape_mm = rms_mm};
}

void assess_blocks(const std::vector<Block>& blocks, const HeightRule& rule, const Perspectives& bounds,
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
    report.views.push_back(
        {.name = block.view->name, .rms_mm = std::sqrt(own / count), .position = rule.step_mm(block)});
    std::vector<Block> others = blocks;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    if (heights_differ(others))
      held_out_mm.push_back(fit_rule(others, bounds).step_mm(block) - block.view->height_mm);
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
    const double measured_mm = rule.step_mm(block);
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
  Perspectives bounds{
      has_camera ? 0 : 1 / (kLongestLens * std::max(views[0].width, views[0].height) * *mm_per_px), HUGE_VAL};
  if (has_camera && mm_per_px) bounds = square_perspective(blocks, rig.camera, *mm_per_px).value_or(bounds);
  const HeightRule rule = fit_rule(blocks, bounds);
  if (!place_rig(rule, views[0], mm_per_px, result.rig)) {
    result.failure = phrase(
        "the blocks do not show how far away the table is; check their heights, and add a much taller one");
    return result;
  }
  result.failure.clear();
  assess_blocks(blocks, rule, bounds, report);
  doubt_blocks(blocks, rule, report);
  const double square_scale = square_mm_per_px(rule, result.rig.camera);
  const double cosine = mm_per_px ? square_scale / *mm_per_px : 1;
  report.mm_per_px = square_scale / std::min(cosine, 1.0);
  report.lean_deg = to_degrees(std::acos(std::min(cosine, 1.0)));
  if (cosine > 1 + kScaleTolerance) {
    report.warnings.push_back(phrase(
        "the camera and the blocks give {:.5f} mm a pixel at least, not {}; check the scale and the heights",
        *report.mm_per_px, *mm_per_px));
  }
  const double table_mm = result.rig.motion->origin_mm->z();
  const double tallest_mm = std::ranges::max(views, {}, &BlockView::height_mm).height_mm;
  const auto solve = [&](const std::vector<Block>& moved) -> std::optional<Rig> {
    Rig other{.camera = rig.camera};
    if (!place_rig(fit_rule(moved, bounds), views[0], mm_per_px, other)) return std::nullopt;
    return other;
  };
  Uncertainty& uncertainty = report.uncertainty.emplace(blocks_uncertainty(blocks, rule, solve, result));
  uncertainty.near_mm = std::max(table_mm - tallest_mm, table_mm / 2);
  uncertainty.far_mm = table_mm;
  uncertainty.unknown = {has_camera ? "camera" : "lens's distortion", mm_per_px ? "scale" : "sheet's lean"};
  result.rig.lasers[0].evidence = std::make_shared<Evidence>(Evidence{
      .depth_mm = DepthRange{uncertainty.near_mm, uncertainty.far_mm}, .unexplained_mm = uncertainty.rms_mm});
  return result;
}

}  // namespace sheetlight::calibration

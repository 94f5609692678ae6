#include "acquisition/simulator/render/shine.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "acquisition/simulator/render/gaussian.hpp"
#include "acquisition/simulator/render/lit_cells.hpp"
#include "acquisition/simulator/render/stray_light.hpp"

namespace sheetlight::sim {
namespace {

/// Integrates the sheet's light over the pixels of a frame, a cell of one line at a time.
class LinePainter {
 public:
  LinePainter(const Sheet& sheet, const RenderContext& context, LaserLight& light)
      : sheet_(sheet),
        context_(context),
        light_(light),
        lines_(sheet.across ? context.optics.width() : context.optics.height()),
        length_(sheet.across ? context.optics.height() : context.optics.width()),
        borders_(static_cast<std::size_t>(length_ / kCellPx + 2)) {}

  [[nodiscard]] int lines() const { return lines_; }

  /// It is quickest when the lines come in rising order.
  void paint(int line, int cell) {
    line_ = line;
    const int rays = context_.options.edge_samples;
    if (rays == 1 || !beside_edge(cell)) {
      return paint_strip({static_cast<double>(line), 1}, cell, border(line, cell), border(line, cell + 1));
    }
    for (int i = 0; i < rays; ++i) {
      const Strip strip{line - 0.5 + (i + 0.5) / rays, 1 / static_cast<float>(rays)};
      paint_strip(strip, cell, sample(strip.line, cell * kCellPx - 0.5),
                  sample(strip.line, (cell + 1) * kCellPx - 0.5));
    }
  }

 private:
  struct Sample {
    Hit hit;
    Eigen::Vector3d point = Eigen::Vector3d::Zero();
    float sigmas = 0;  ///< From the middle of the sheet.
    float facing = 0;  ///< What it scatters of the light in the sheet's middle; 0 in shadow.

    [[nodiscard]] bool like(const Sample& other) const {
      return hit.face == other.hit.face && (facing > 0) == (other.facing > 0);
    }
  };
  /// A share of a line's width, and where its middle lies.
  struct Strip {
    double line;
    float share;
  };
  struct Border {
    int line = -1;
    Sample sample;
  };

  /// Where a cell begins. Those of three neighbouring lines are remembered.
  const Sample& border(int line, int cell) {
    Border& kept = borders_[static_cast<std::size_t>(cell)][static_cast<std::size_t>(line % 3)];
    if (kept.line != line) kept = {line, sample(line, cell * kCellPx - 0.5)};
    return kept.sample;
  }

  [[nodiscard]] bool beside_edge(int cell) {
    for (const int other : {std::max(line_ - 1, 0), std::min(line_ + 1, lines_ - 1)}) {
      for (const int end : {cell, cell + 1}) {
        if (!border(line_, end).like(border(other, end))) return true;
      }
    }
    return false;
  }

  [[nodiscard]] Sample sample(double line, double at) const {
    const Eigen::Vector3d ray = sheet_.across ? context_.optics.ray(line, at) : context_.optics.ray(at, line);
    Sample result{.hit = context_.look(ray)};
    if (!result.hit) return result;
    result.point = result.hit.along * ray;
    const double offset_mm = sheet_.normal.dot(result.point) - sheet_.distance_mm;
    const Sheet::Section section = sheet_.at(result.point);
    result.sigmas = static_cast<float>(section.sigmas);
    const Eigen::Vector3d origin = sheet_.emitter + offset_mm * sheet_.normal;
    const Eigen::Vector3d beam = result.point - origin;
    const double facing = -result.hit.normal.dot(beam) / beam.norm();
    if (facing < 1e-4) return result;
    const bool within = std::abs(result.sigmas) < kSheetReach;
    if (within && context_.tracer.cast(origin, beam).along < 1 - 1e-6) return result;
    result.facing =
        static_cast<float>(facing * section.peak) * matt_share(context_.tracer.surface(result.hit));
    return result;
  }

  void paint_strip(Strip strip, int cell, const Sample& start, const Sample& end) {
    const int first = cell * kCellPx;
    const int count = std::min(kCellPx, length_ - first);
    if (start.like(end)) {
      const bool beside = std::min(start.sigmas, end.sigmas) > kSheetReach ||
                          std::max(start.sigmas, end.sigmas) < -kSheetReach;
      if (start.facing == 0 || beside) return;
      if (start.hit.flat) return paint_flat(strip, start, end, first, count);
    }
    Sample from = start;
    for (int i = 0; i < count; ++i) {
      const Sample to = i + 1 == kCellPx ? end : sample(strip.line, first + i + 0.5);
      if (from.like(to)) {
        const float shade = (from.facing + to.facing) / 2 * albedo(from, first + i);
        add(strip, first + i, shade * mean_gaussian(from.sigmas, to.sigmas));
      } else {
        paint_edge(strip, first + i);
      }
      from = to;
    }
  }

  /// On a plane, the distance from the sheet over the depth and one over the depth are both linear.
  void paint_flat(Strip strip, const Sample& start, const Sample& end, int first, int count) {
    const auto start_weight = static_cast<float>(end.point.z() / start.point.z());
    const float facing = (start.facing + end.facing) / 2;
    float from = start.sigmas;
    for (int i = 0; i < count; ++i) {
      const float share = static_cast<float>(i + 1) / kCellPx;
      const float weight = start_weight * (1 - share);
      const float to = (weight * start.sigmas + share * end.sigmas) / (weight + share);
      add(strip, first + i, facing * albedo(start, first + i) * mean_gaussian(from, to));
      from = to;
    }
  }

  void paint_edge(Strip strip, int at) {
    const int rays = std::max(context_.options.edge_samples, 4);
    float sum = 0;
    for (int i = 0; i < rays; ++i) {
      const Sample part = sample(strip.line, at - 0.5 + (i + 0.5) / rays);
      sum += part.facing * albedo(part, at) * std::exp(-part.sigmas * part.sigmas / 2);
    }
    add(strip, at, sum / static_cast<float>(rays));
  }

  [[nodiscard]] float albedo(const Sample& near, int at) const {
    if (near.facing == 0) return 0;
    return sheet_.across ? context_.albedo(near.hit, near.point, line_, at)
                         : context_.albedo(near.hit, near.point, at, line_);
  }

  void add(Strip strip, int at, float light) {
    if (!(light > 1e-5F)) return;
    put(at, strip.share * light);
    const std::optional<Reflection>& reflection = context_.options.reflection;
    if (!reflection) return;
    const double place = (line_ + 0.5) / lines_;
    const int mirrored = at + reflection->offset_px;
    if (place >= reflection->from && place < reflection->to && mirrored >= 0 && mirrored < length_)
      put(mirrored, strip.share * light * static_cast<float>(reflection->gain));
  }

  void put(int at, float light) { light_.add(sheet_.across ? line_ : at, sheet_.across ? at : line_, light); }

  const Sheet& sheet_;
  const RenderContext& context_;
  LaserLight& light_;
  int lines_;
  int length_;
  int line_ = 0;
  std::vector<std::array<Border, 3>> borders_;
};

}  // namespace

void shine(const Sheet& sheet, const RenderContext& context, LaserLight& light) {
  thread_local LitCells cells;
  cells.find(sheet, context);
  LinePainter painter(sheet, context, light);
  for (int line = 0; line < painter.lines(); ++line) {
    for (int index = 0; index < cells.words_per_line(); ++index) {
      for (std::uint64_t word = cells.word(line, index); word != 0; word &= word - 1) {
        painter.paint(line, index * 64 + std::countr_zero(word));
      }
    }
  }
  add_stray_light(sheet, context, light);
}

}  // namespace sheetlight::sim

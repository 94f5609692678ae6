#include "acquisition/simulator/render/lit_cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sheetlight::sim {

using Eigen::Vector2d;
using Eigen::Vector3d;

/// Divides the sheet's cross-section into quads, and splits those whose corners land on different faces.
class LitCells::Search {
 public:
  Search(const Sheet& sheet, const RenderContext& context, LitCells& cells)
      : sheet_(sheet),
        context_(context),
        cells_(cells),
        lines_(sheet.across ? context.optics.width() : context.optics.height()),
        length_(sheet.across ? context.optics.height() : context.optics.width()) {}

  void run() {
    cells_.words_per_line_ = length_ / kCellPx / 64 + 1;
    cells_.words_.assign(static_cast<std::size_t>(lines_) * cells_.words_per_line_, 0);
    if (sheet_.fan.empty()) return;
    const double reach_mm = sheet_.reach_mm;
    Spot near = follow(sheet_.fan[0], -reach_mm);
    Spot far = follow(sheet_.fan[0], reach_mm);
    for (std::size_t i = 1; i < sheet_.fan.size(); ++i) {
      const Quad quad{near, far, follow(sheet_.fan[i], -reach_mm), follow(sheet_.fan[i], reach_mm)};
      cover(quad, 3);
      near = quad[2];
      far = quad[3];
    }
  }

 private:
  /// Where one of the laser's rays lands.
  struct Spot {
    Vector3d direction;
    double offset_mm;
    int face;
    Vector2d place;  ///< Line, and position along it.
  };
  using Quad = std::array<Spot, 4>;

  [[nodiscard]] Spot follow(const Vector3d& direction, double offset_mm) const {
    const Vector3d origin = sheet_.emitter + offset_mm * sheet_.normal;
    const Hit hit = context_.tracer.cast(origin, direction);
    const Vector3d point = origin + hit.along * direction;
    if (!hit || point.z() <= 0) return {direction, offset_mm, -1, Vector2d::Zero()};
    const Vector2d pixel = context_.optics.pixel(point);
    return {direction, offset_mm, hit.face, sheet_.across ? pixel : Vector2d(pixel.y(), pixel.x())};
  }

  [[nodiscard]] Spot between(const Spot& a, const Spot& b) const {
    return follow((a.direction + b.direction) / 2, (a.offset_mm + b.offset_mm) / 2);
  }

  void cover(const Quad& quad, int splits_left) {
    const auto& [a, b, c, d] = quad;
    if (a.face == b.face && a.face == c.face && a.face == d.face) {
      mark(quad, a.face, 0.5);
    } else if (splits_left == 0) {
      for (const Spot& spot : quad) mark(quad, spot.face, 3);
    } else {
      const Spot ab = between(a, b);
      const Spot ac = between(a, c);
      const Spot bd = between(b, d);
      const Spot cd = between(c, d);
      const Spot middle = between(a, d);
      cover({a, ab, ac, middle}, splits_left - 1);
      cover({ab, b, middle, bd}, splits_left - 1);
      cover({ac, middle, c, cd}, splits_left - 1);
      cover({middle, bd, cd, d}, splits_left - 1);
    }
  }

  /// The box around the corners that lie on `face`.
  void mark(const Quad& quad, int face, double margin_px) {
    if (face < 0) return;
    Vector2d low(lines_ + margin_px, length_ + margin_px);
    Vector2d high = Vector2d::Constant(-1 - margin_px);
    for (const Spot& spot : quad) {
      if (spot.face != face) continue;
      low = low.cwiseMin(spot.place);
      high = high.cwiseMax(spot.place);
    }
    const auto first = [&](double at) { return static_cast<int>(std::max(std::ceil(at - margin_px), 0.0)); };
    const auto last = [&](double at, int size) {
      return static_cast<int>(std::min(std::floor(at + margin_px), size - 1.0));
    };
    const int first_px = first(low.y());
    const int last_px = last(high.y(), length_);
    if (first_px > last_px) return;
    const int last_line = last(high.x(), lines_);
    for (int line = first(low.x()); line <= last_line; ++line) {
      for (int cell = first_px / kCellPx; cell <= last_px / kCellPx; ++cell) {
        cells_.words_[line * cells_.words_per_line_ + cell / 64] |= std::uint64_t{1} << cell % 64;
      }
    }
  }

  const Sheet& sheet_;
  const RenderContext& context_;
  LitCells& cells_;
  int lines_;
  int length_;
};

void LitCells::find(const Sheet& sheet, const RenderContext& context) { Search(sheet, context, *this).run(); }

}  // namespace sheetlight::sim

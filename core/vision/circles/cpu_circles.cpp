#include "core/vision/circles/cpu_circles.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/vision/circles/plan.hpp"
#include "core/vision/pixels/rows.hpp"

namespace sheetlight::vision {
namespace {

constexpr int kStripCells = 32;
/// A peak compares the 3x3 sums of its neighbours.
constexpr int kHalo = 2;

struct LoopTeam {
  const Vector2* directions = outline_directions().data();

  template <class F>
  void each(const F& f) const {
    for (int lane = 0; lane < kLanes; ++lane) f(lane);
  }
  template <class F>
  [[nodiscard]] ConicSums sum(const F& f) const {
    ConicSums sums[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) sums[lane] = f(lane);
    for (int half = kLanes / 2; half > 0; half /= 2) {
      for (int lane = 0; lane < half; ++lane) {
        SHEETLIGHT_UNROLL
        for (int term = 0; term < ConicSums::Terms; ++term) sums[lane].of[term] += sums[lane + half].of[term];
      }
    }
    return sums[0];
  }
  template <class F>
  [[nodiscard]] int most(const F& f) const {
    int best = f(0);
    for (int lane = 1; lane < kLanes; ++lane) best = std::max(best, f(lane));
    return best;
  }
  [[nodiscard]] Vector2 direction(int i) const { return directions[i]; }
};

/// The thinned edges in a strip's rows, two pixels or more from the border.
void find_edges(const CirclePlan& plan, const Band& band, int first_cell_y, std::vector<Edge>& edges) {
  edges.clear();
  const GreyPixels& mono = plan.levels[band.level];
  const int top = std::max(first_cell_y << band.cell_shift, 2);
  const int bottom = std::min((first_cell_y + kStripCells) << band.cell_shift, mono.height - 2);
  if (top >= bottom) return;
  const int width = mono.width;
  std::vector<std::int16_t> strengths(static_cast<std::size_t>(width * (bottom - top + 2)));
  std::vector<int> columns(static_cast<std::size_t>(width));
  const auto row = [&](int y) { return strengths.data() + (y - top + 1) * width; };
  for (int y = top - 1; y <= bottom; ++y)
    rows::edge_strengths(mono.row(y) + 1, mono.pitch, width - 2, row(y) + 1);
  for (int y = top; y < bottom; ++y) {
    const int count = rows::list_at_least(row(y) + 2, width - 4, plan.min_strength, columns.data());
    for (int i = 0; i < count; ++i) {
      const int x = columns[i] + 2;
      const Gradient gradient = sobel(mono.row(y) + x, mono.pitch);
      if (is_ridge(row(y) + x, width, gradient)) edges.push_back(make_edge(x, y, gradient, band.cell_shift));
    }
  }
}

/// A strip's accumulator for one polarity, with a halo that is empty outside the picture.
class StripVotes {
 public:
  StripVotes(const Band& band, int first_cell_y)
      : band_(band),
        top_(first_cell_y),
        rows_(std::min(kStripCells, band.cells_y - first_cell_y)),
        pitch_(band.cells_x + 2 * kHalo),
        cells_(static_cast<std::size_t>(pitch_ * (rows_ + 2 * kHalo))) {}

  void add(const std::vector<Edge>& edges, int dark) {
    const int first = std::max(top_ - kHalo, 0);
    const int end = std::min(top_ + rows_ + kHalo, band_.cells_y);
    const int width = band_.cells_x;
    const int pitch = pitch_;
    std::uint32_t* cells = cells_.data() + index(0, first);
    auto edge = std::ranges::lower_bound(edges, (first - kVotesPerEdge) * 256, {}, &Edge::y);
    for (; edge != edges.end() && edge->y < (end + kVotesPerEdge) * 256; ++edge) {
      const Edge from = *edge;
      for (int distance = 1; distance <= kVotesPerEdge; ++distance) {
        const int x = from.cell_x(distance, dark);
        const int y = from.cell_y(distance, dark);
        if (x >= 0 && x < width && y >= first && y < end) cells[(y - first) * pitch + x] += from.vote;
      }
    }
  }

  /// Calls `take(x, y)` for each peak.
  template <class Take>
  void for_each_peak(int min_sides, const Take& take) const {
    std::vector<std::int16_t> scores(cells_.size());
    std::vector<int> scored;
    const int min_votes = band_.min_votes;
    const int pitch = pitch_;
    for (int y = std::max(top_ - 1, 0); y <= std::min(top_ + rows_, band_.cells_y - 1); ++y) {
      const std::uint32_t* cells = cells_.data() + index(0, y);
      const auto column = [&](int x) { return cells[x - pitch] + cells[x] + cells[x + pitch]; };
      std::uint32_t left = 0;
      std::uint32_t middle = column(0);
      for (int x = 0, width = band_.cells_x; x < width; ++x) {
        const std::uint32_t right = column(x + 1);
        const std::uint32_t counters = left + middle + right;
        left = middle;
        middle = right;
        const int score = counters == 0 ? 0 : peak_score(counters, min_votes, min_sides);
        if (score == 0) continue;
        scores[index(x, y)] = static_cast<std::int16_t>(score);
        if (y >= top_ && y < top_ + rows_) scored.push_back(index(x, y));
      }
    }
    for (const int i : scored) {
      if (is_local_best(&scores[i], pitch)) take(i % pitch - kHalo, i / pitch - kHalo + top_);
    }
  }

 private:
  [[nodiscard]] int index(int x, int y) const { return (y - top_ + kHalo) * pitch_ + x + kHalo; }

  Band band_;
  int top_;
  int rows_;
  int pitch_;
  std::vector<std::uint32_t> cells_;
};

std::vector<Circle> distinct(std::vector<Circle> circles) {
  std::ranges::sort(circles, {}, &Circle::y_px);
  std::vector<Circle> kept;
  const int count = static_cast<int>(circles.size());
  for (int i = 0; i < count; ++i) {
    const float reach = circles[i].radius_px + 4;
    auto j = static_cast<int>(std::ranges::lower_bound(circles, circles[i].y_px - reach, {}, &Circle::y_px) -
                              circles.begin());
    bool beaten = false;
    for (; !beaten && j < count && circles[j].y_px <= circles[i].y_px + reach; ++j) {
      beaten = gives_way(circles.data(), i, j);
    }
    if (!beaten) kept.push_back(circles[i]);
  }
  return kept;
}

}  // namespace

FoundCircles CpuCircleFinder::find(const ImageView& picture, const CircleOptions& options) {
  CirclePlan plan = plan_circles(picture.width, picture.height, options);
  if (plan.band_count == 0) return {};
  build_pyramid(picture, plan);
  std::size_t count = 0;
  for (int band = 0; band < plan.band_count; ++band) {
    for (int y = 0; y < plan.bands[band].cells_y; y += kStripCells, ++count) {
      if (count == strips_.size()) strips_.emplace_back();
      strips_[count].band = band;
      strips_[count].first_cell_y = y;
    }
  }
  strips_.resize(count);
  parallel_for(count, [&](std::size_t i) {
    find_edges(plan, plan.bands[strips_[i].band], strips_[i].first_cell_y, strips_[i].edges);
  });
  parallel_for(count, [&](std::size_t i) { search_strip(plan, i); });
  std::vector<Circle> circles;
  for (const Strip& strip : strips_)
    circles.insert(circles.end(), strip.circles.begin(), strip.circles.end());
  return rank_circles(distinct(std::move(circles)), options);
}

void CpuCircleFinder::build_pyramid(const ImageView& picture, CirclePlan& plan) {
  plan.levels[0] = levels_[0].grey_of(picture);
  for (int level = 1; level < plan.level_count; ++level) {
    const GreyPixels& finer = plan.levels[level - 1];
    GreyPixels& mono = plan.levels[level];
    mono = levels_[level].resize(mono.width, mono.height);
    for (int y = 0; y < mono.height; ++y) {
      rows::halve(finer.row(2 * y), finer.row(2 * y + 1), mono.width, levels_[level].row(y));
    }
  }
}

void CpuCircleFinder::search_strip(const CirclePlan& plan, std::size_t index) {
  Strip& strip = strips_[index];
  strip.circles.clear();
  const LoopTeam team;
  Outline outline{};
  for (int dark = 0; dark < 2; ++dark) {
    if (!plan.wanted[dark]) continue;
    StripVotes votes(plan.bands[strip.band], strip.first_cell_y);
    for (std::size_t i = index > 0 ? index - 1 : 0; i <= index + 1 && i < strips_.size(); ++i) {
      if (strips_[i].band == strip.band) votes.add(strips_[i].edges, dark);
    }
    votes.for_each_peak(plan.min_sides, [&](int x, int y) {
      const Candidate candidate{static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y),
                                static_cast<std::uint16_t>(strip.band), static_cast<std::uint16_t>(dark)};
      Circle circle;
      if (fit_circle(team, outline, plan, candidate, circle)) strip.circles.push_back(circle);
    });
  }
}

}  // namespace sheetlight::vision

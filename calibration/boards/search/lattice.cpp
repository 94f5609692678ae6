#include "calibration/boards/search/lattice.hpp"

#include <array>
#include <climits>
#include <deque>
#include <map>
#include <optional>

#include <Eigen/LU>

#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

using Cell = std::array<int, 2>;
using Grid = std::map<Cell, std::size_t>;  // the mark in each cell

constexpr double kToleranceCells = 0.3;
constexpr int kMostGrids = 40;

double cross(const Eigen::Vector2d& a, const Eigen::Vector2d& b) { return a.x() * b.y() - a.y() * b.x(); }

/// Columns: the pixel of `cell`, and the steps to the next cell each way, from the marks around it.
std::optional<Eigen::Matrix<double, 2, 3>> frame_at(const Grid& grid, const std::vector<Mark>& marks,
                                                    const Cell& cell) {
  constexpr int kReach = 3;
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Matrix<double, 2, 3> sums = Eigen::Matrix<double, 2, 3>::Zero();
  for (int i = -kReach; i <= kReach; ++i) {
    for (auto near = grid.lower_bound({cell[0] + i, cell[1] - kReach});
         near != grid.end() && near->first <= Cell{cell[0] + i, cell[1] + kReach}; ++near) {
      const Eigen::Vector3d terms(1, i, near->first[1] - cell[1]);
      const double weight = 1 / (terms.squaredNorm() * terms.squaredNorm());
      normal += weight * terms * terms.transpose();
      sums += weight * marks[near->second].pixel * terms.transpose();
    }
  }
  if (normal.determinant() < 1e-9) return std::nullopt;
  return sums * normal.inverse();
}

class Grower {
 public:
  Grower(const std::vector<Mark>& marks, bool dots) : marks_(marks), dots_(dots) {}

  /// The lattice around a mark, on whatever right-handed basis its nearest neighbours give.
  Grid grow(std::size_t seed) {
    constexpr std::size_t kFewestMarks = 6;  // any four marks may form a cell by chance
    grid_.clear();
    const auto first = nearest_to(seed, Eigen::Vector2d::Zero());
    const auto second = first ? nearest_to(seed, marks_[*first].pixel - marks_[seed].pixel) : std::nullopt;
    if (!second) return {};
    grid_ = {{{0, 0}, seed}, {{1, 0}, *first}, {{0, 1}, *second}};
    taken_.assign(marks_.size(), false);
    for (const auto& [cell, mark] : grid_) taken_[mark] = true;
    if (!claim({1, 1}, {1, 0})) return {};
    spread(1);
    if (grid_.size() < kFewestMarks) return {};
    // A stripe or a glare can wipe out a whole row.
    spread(2);
    return grid_;
  }

 private:
  [[nodiscard]] bool alike(const Mark& a, const Mark& b, int steps) const {
    constexpr double kLeastPolarityCosine = 0.3;  // perspective turns it by up to 70 degrees
    constexpr double kMostRadiusRatio = 1.5;      // between neighbours, from perspective
    constexpr double kMostContrastRatio = 3;      // between neighbours, from a shadow
    const double sign = dots_ || steps % 2 == 0 ? 1 : -1;
    return sign * a.polarity.dot(b.polarity) > kLeastPolarityCosine &&
           std::max(a.size, b.size) <
               (dots_ ? kMostRadiusRatio : kMostContrastRatio) * std::min(a.size, b.size);
  }

  /// With `side`, only well to the right of that direction.
  [[nodiscard]] std::optional<std::size_t> nearest_to(std::size_t seed, const Eigen::Vector2d& side) const {
    constexpr double kMostSideRatio2 = 16;  // squared; a cell is at most four times as long as wide
    constexpr double kLeastPitchPx2 = 16;   // squared; nearer marks are one corner
    constexpr double kLeastSine = 0.5;      // 30 degrees
    std::optional<std::size_t> nearest;
    double least = side.isZero() ? HUGE_VAL : kMostSideRatio2 * side.squaredNorm();
    for (std::size_t i = 0; i < marks_.size(); ++i) {
      const Eigen::Vector2d offset = marks_[i].pixel - marks_[seed].pixel;
      const double distance2 = offset.squaredNorm();
      if (distance2 >= least || distance2 < kLeastPitchPx2 || !alike(marks_[seed], marks_[i], 1)) continue;
      if (cross(side, offset) < kLeastSine * side.norm() * offset.norm()) continue;
      least = distance2;
      nearest = i;
    }
    return nearest;
  }

  bool claim(const Cell& cell, const Cell& from) {
    if (grid_.contains(cell)) return false;
    const auto frame = frame_at(grid_, marks_, cell);
    if (!frame || !(cross(frame->col(1), frame->col(2)) > 1)) return false;
    const Eigen::Matrix2d cells_from_px = Eigen::Matrix2d(frame->rightCols<2>()).inverse();
    const Eigen::Vector2d expected = frame->col(0);
    const Mark& known = marks_[grid_.at(from)];
    const int steps = std::abs(cell[0] - from[0]) + std::abs(cell[1] - from[1]);
    std::optional<std::size_t> best;
    double least = kToleranceCells * kToleranceCells;
    for (std::size_t i = 0; i < marks_.size(); ++i) {
      const double miss = (cells_from_px * (marks_[i].pixel - expected)).squaredNorm();
      if (miss >= least || taken_[i] || !alike(known, marks_[i], steps)) continue;
      least = miss;
      best = i;
    }
    if (!best) return false;
    grid_[cell] = *best;
    taken_[*best] = true;
    return true;
  }

  void spread(int longest_step) {
    std::deque<Cell> waiting;
    for (const auto& [cell, mark] : grid_) waiting.push_back(cell);
    for (; !waiting.empty(); waiting.pop_front()) {
      const Cell from = waiting.front();
      for (int step = 1; step <= longest_step; ++step) {
        for (const Cell& offset : {Cell{step, 0}, Cell{0, step}, Cell{-step, 0}, Cell{0, -step}}) {
          const Cell cell{from[0] + offset[0], from[1] + offset[1]};
          if (claim(cell, from)) waiting.push_back(cell);
        }
      }
    }
  }

  const std::vector<Mark>& marks_;
  bool dots_;
  Grid grid_;
  std::vector<bool> taken_;
};

/// Marks in a rectangle of cells that starts at (0, 0).
struct Block {
  std::vector<std::pair<Cell, std::size_t>> marks;
  Cell size{};

  /// `map` is a 2 x 2 matrix, row by row.
  [[nodiscard]] Block mapped(const std::array<int, 4>& map) const {
    Block result = *this;
    for (auto& [cell, mark] : result.marks) {
      cell = {map[0] * cell[0] + map[1] * cell[1], map[2] * cell[0] + map[3] * cell[1]};
    }
    result.tighten();
    return result;
  }

  void tighten() {
    for (const int axis : {0, 1}) {
      int low = INT_MAX;
      for (const auto& [cell, mark] : marks) low = std::min(low, cell[axis]);
      size[axis] = 0;
      for (auto& [cell, mark] : marks) size[axis] = std::max(size[axis], (cell[axis] -= low) + 1);
    }
  }

  /// Drops outer rows and columns that are mostly empty, the emptiest first.
  void trim(double density) {
    constexpr double kLeastFill = 0.4;  // clutter beside a board fills less of a row
    while (!marks.empty()) {
      std::optional<Cell> worst;  // axis and line
      double least = kLeastFill;
      for (const Cell& side : {Cell{0, 0}, Cell{0, size[0] - 1}, Cell{1, 0}, Cell{1, size[1] - 1}}) {
        const auto count = std::ranges::count_if(marks, [&](auto& m) { return m.first[side[0]] == side[1]; });
        const double fill = static_cast<double>(count) / (density * size[1 - side[0]]);
        if (fill >= least) continue;
        least = fill;
        worst = side;
      }
      if (!worst) return;
      std::erase_if(marks, [&](const auto& m) { return m.first[(*worst)[0]] == (*worst)[1]; });
      tighten();
    }
  }

  [[nodiscard]] double holes(double density) const {
    return density * size[0] * size[1] - static_cast<double>(marks.size());
  }
};

/// Under perspective a dot's nearest neighbours need not be those of its row and column, so the basis is the
/// one that makes the fullest rectangle. Its cells are a pitch wide; a staggered grid fills every other one.
Block square_up(const Grid& grid, bool staggered) {
  constexpr double kHoleCost = 0.5;          // in marks; a hidden point is likelier than a stray
  constexpr double kMostHolesPerMark = 0.5;  // with more, it is no grid
  const double density = staggered ? 0.5 : 1;
  const Block grown{{grid.begin(), grid.end()}};
  Block best;
  double best_score = 0;
  for (const int a : {1, 0, 2}) {
    for (const int b : {0, 1, -1, 2, -2}) {
      for (const int c : {0, 1, -1, 2, -2}) {
        for (const int d : {1, 0, -1, 2}) {
          if (a * d - b * c != 1) continue;
          Block block =
              grown.mapped(staggered ? std::array{a - c, b - d, a + c, b + d} : std::array{a, b, c, d});
          block.trim(density);
          const double score = static_cast<double>(block.marks.size()) - kHoleCost * block.holes(density);
          if (score <= best_score) continue;
          best_score = score;
          best = std::move(block);
        }
      }
    }
  }
  return best.holes(density) <= kMostHolesPerMark * static_cast<double>(best.marks.size()) ? best : Block{};
}

/// Numbers the marks as the board's points, with its rows running as nearly to the right as they can.
BoardView number(const Block& block, const std::vector<Mark>& marks, const Board& board) {
  const int stride = board.kind == BoardKind::AsymmetricCircles ? 2 : 1;
  // The last two are mirrored, for a staggered grid whose first row is the one set in.
  constexpr std::array<std::array<int, 4>, 6> kTurns = {
      {{1, 0, 0, 1}, {0, -1, 1, 0}, {-1, 0, 0, -1}, {0, 1, -1, 0}, {-1, 0, 0, 1}, {0, 1, 1, 0}}};
  BoardView best;
  double most_rightward = -HUGE_VAL;
  for (std::size_t turn = 0; turn < kTurns.size() && (turn < 4 || best.ids.empty()); ++turn) {
    const Block turned = block.mapped(kTurns[turn]);
    const Cell any = turned.marks.front().first;
    if (turned.size != Cell{stride * board.columns, board.rows} || (any[0] + any[1]) % stride != 0) continue;
    std::map<int, Eigen::Vector2d> pixels;
    double rightward = 0;
    for (const auto& [cell, mark] : turned.marks) {
      pixels[cell[1] * board.columns + cell[0] / stride] = marks[mark].pixel;
      rightward += (cell[0] - any[0]) * (marks[mark].pixel - marks[turned.marks.front().second].pixel).x();
    }
    if (rightward <= most_rightward) continue;
    most_rightward = rightward;
    best = {};
    for (const auto& [id, pixel] : pixels) {
      best.ids.push_back(id);
      best.pixels.push_back(pixel);
    }
  }
  return best;
}

bool reaches_edge(const Block& block, const std::vector<Mark>& marks, int width, int height) {
  constexpr double kRoomInCells = 1.4;  // for one more row, and the ring that finds it
  const Grid grid(block.marks.begin(), block.marks.end());
  return std::ranges::any_of(block.marks, [&](const auto& entry) {
    const auto frame = frame_at(grid, marks, entry.first);
    if (!frame) return false;
    const Eigen::Vector2d reach =
        kRoomInCells * frame->template rightCols<2>().cwiseAbs().rowwise().maxCoeff();
    const Eigen::Vector2d& pixel = marks[entry.second].pixel;
    return (pixel - reach).minCoeff() < 0 || pixel.x() + reach.x() > width || pixel.y() + reach.y() > height;
  });
}

SeenGrid describe(const Block& block, const std::vector<Mark>& marks, const Board& board) {
  SeenGrid seen{.view = number(block, marks, board),
                .columns = block.size[0],
                .rows = block.size[1],
                .marks = static_cast<int>(block.marks.size())};
  const int stride = board.kind == BoardKind::AsymmetricCircles ? 2 : 1;
  const bool turned = (seen.columns > seen.rows) != (stride * board.columns > board.rows);
  if (turned ? seen.rows % stride == 0 : seen.columns % stride != 0) std::swap(seen.columns, seen.rows);
  seen.columns = (seen.columns + stride - 1) / stride;
  std::vector<double> sizes;
  for (const auto& [cell, mark] : block.marks) sizes.push_back(marks[mark].size);
  if (board.has_dots()) seen.dot_radius_px = median(sizes);
  return seen;
}

}  // namespace

SeenGrid find_grid(const std::vector<Mark>& marks, const Board& board, int width, int height) {
  constexpr int kFewestRows = 3;       // two rows of anything look like a grid
  constexpr double kMatchBonus = 1.5;  // less than the 2 of a grid with twice the points
  Grower grower(marks, board.has_dots());
  std::vector<bool> tried(marks.size(), false);
  SeenGrid best;
  int grids = 0;
  for (std::size_t seed = 0; seed < marks.size() && grids < kMostGrids; ++seed) {
    if (tried[seed]) continue;
    const Grid grid = grower.grow(seed);
    if (grid.empty()) continue;
    ++grids;
    const Block block = square_up(grid, board.kind == BoardKind::AsymmetricCircles);
    for (const auto& [cell, mark] : block.marks) tried[mark] = true;
    if (std::min(block.size[0], block.size[1]) < kFewestRows) continue;
    SeenGrid seen = describe(block, marks, board);
    // A match must not be every other point of a larger grid.
    const auto merit = [](const SeenGrid& s) { return s.marks * (s.matches() ? kMatchBonus : 1); };
    if (merit(seen) <= merit(best)) continue;
    seen.at_edge = reaches_edge(block, marks, width, height);
    best = std::move(seen);
  }
  return best;
}

}  // namespace sheetlight::calibration

#include "core/geometry/board.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::array<std::string_view, 4> kKindNames = {"chess", "circles", "acircles", "charuco"};
constexpr int kMostPerSide = 100;
constexpr int kMostMarkers = 1000;

[[noreturn]] void reject_spec() {
  throw UsageError(
      phrase("must be chess:COLSxROWS:MM (inner corners), circles:COLSxROWS:MM, acircles:COLSxROWS:MM or "
             "charuco:COLSxROWS:SQUARE_MM:MARKER_MM, such as chess:9x6:25"));
}

int count_from(std::string_view text) {
  const auto count = parse_integer(text);
  if (!count) reject_spec();
  if (*count < 3 || *count > kMostPerSide) {
    throw UsageError(phrase("must be a board with 3 to {} columns and rows", kMostPerSide));
  }
  return static_cast<int>(*count);
}

double length_from(std::string_view text) {
  const auto length = parse_number(text);
  if (!length) reject_spec();
  if (*length < 0.001 || *length > 10000)
    throw UsageError(phrase("must be a board with sizes of 0.001 to 10000 mm"));
  return *length;
}

}  // namespace

Board Board::parse(std::string_view spec) {
  const std::string lower = to_lower(trim(spec));
  const std::vector<std::string_view> parts = split(lower, ':');
  if (parts.size() < 3) reject_spec();
  const auto name = std::ranges::find(kKindNames, parts[0]);
  if (name == kKindNames.end()) reject_spec();
  Board board{.kind = static_cast<BoardKind>(name - kKindNames.begin())};
  const bool charuco = board.kind == BoardKind::Charuco;
  const std::vector<std::string_view> counts = split(parts[1], 'x');
  const std::vector<std::string_view> pitches = split(parts[2], '/');
  if (parts.size() != (charuco ? 4U : 3U) || counts.size() != 2 || pitches.empty() || pitches.size() > 2) {
    reject_spec();
  }
  board.columns = count_from(counts[0]);
  board.rows = count_from(counts[1]);
  board.pitch_x_mm = length_from(pitches.front());
  board.pitch_y_mm = length_from(pitches.back());
  if (!charuco) return board;
  board.marker_mm = length_from(parts[3]);
  if (board.marker_mm >= std::min(board.pitch_x_mm, board.pitch_y_mm)) {
    throw UsageError(phrase("must be a ChArUco board whose markers are smaller than its squares"));
  }
  if (board.columns * board.rows / 2 > kMostMarkers || board.point_count() < 6) {
    throw UsageError(phrase("must be a ChArUco board of 12 to {} squares", 2 * kMostMarkers));
  }
  return board;
}

std::string Board::spec() const {
  std::string text =
      fmt::format("{}:{}x{}:{}", kKindNames.at(static_cast<std::size_t>(kind)), columns, rows, pitch_x_mm);
  if (pitch_y_mm != pitch_x_mm) text += fmt::format("/{}", pitch_y_mm);
  if (kind == BoardKind::Charuco) text += fmt::format(":{}", marker_mm);
  return text;
}

Eigen::Vector2d Board::point_mm(int id) const {
  const int column = id % point_columns();
  const int row = id / point_columns();
  return {(kind == BoardKind::AsymmetricCircles ? 2 * column + row % 2 : column) * pitch_x_mm,
          row * pitch_y_mm};
}

Eigen::Vector2d Board::extent_mm() const {
  return {(kind == BoardKind::AsymmetricCircles ? 2 * columns - 1 : point_columns() - 1) * pitch_x_mm,
          (point_rows() - 1) * pitch_y_mm};
}

std::vector<std::vector<int>> Board::symmetries() const {
  const auto key = [this](const Eigen::Vector2d& mm) {
    return std::pair(std::lround(1000 * mm.x() / pitch_x_mm), std::lround(1000 * mm.y() / pitch_y_mm));
  };
  std::map<std::pair<long, long>, int> id_at;
  std::vector<Eigen::Vector2d> points;
  for (int id = 0; id < point_count(); ++id) {
    points.emplace_back(point_mm(id) - extent_mm() / 2);
    id_at[key(points.back())] = id;
  }
  std::vector<std::vector<int>> result;
  // Markers tell a ChArUco board's sides apart.
  for (int quarter = 0; quarter < (kind == BoardKind::Charuco ? 1 : 4); ++quarter) {
    std::vector<int> ids;
    for (Eigen::Vector2d& point : points) {
      if (const auto found = id_at.find(key(point)); found != id_at.end()) ids.push_back(found->second);
      point = Eigen::Vector2d(-point.y(), point.x());
    }
    if (ids.size() == points.size()) result.push_back(ids);
  }
  return result;
}

}  // namespace sheetlight::calibration

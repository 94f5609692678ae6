#include "core/scan/placing/enclosure.hpp"

#include <algorithm>
#include <vector>

namespace sheetlight {
namespace {

/// Shorter pieces are too few points to set the standard of brightness.
constexpr std::size_t kLeastTellingPoints = 16;

struct Piece {
  std::size_t end = 0;
  float mean_intensity = 0;
  float lowest_mm = 0;
  float span_mm = 0;  ///< From its first point to its last.
};

Piece piece_from(std::span<const ScanPoint> profile, std::size_t begin, float gap_mm) {
  const auto place = [&](std::size_t i) {
    return Eigen::Vector3f(profile[i].x_mm, profile[i].y_mm, profile[i].z_mm);
  };
  Piece piece{.end = begin, .lowest_mm = profile[begin].z_mm};
  do {
    piece.mean_intensity += static_cast<float>(profile[piece.end].intensity);
    piece.lowest_mm = std::min(piece.lowest_mm, profile[piece.end].z_mm);
    ++piece.end;
  } while (piece.end < profile.size() &&
           (place(piece.end) - place(piece.end - 1)).squaredNorm() < gap_mm * gap_mm);
  piece.mean_intensity /= static_cast<float>(piece.end - begin);
  piece.span_mm = (place(piece.end - 1) - place(begin)).norm();
  return piece;
}

}  // namespace

std::span<ScanPoint> without_enclosure(std::span<ScanPoint> profile, const Motion& turntable) {
  // A rig's distance from its table is the one measure of its size that every rig file has.
  const auto gap_mm = static_cast<float>(turntable.origin_mm->norm() / 8);
  thread_local std::vector<Piece> pieces;  // kept, so that a frame allocates nothing
  pieces.clear();
  float brightest = 0;
  for (std::size_t begin = 0; begin < profile.size();) {
    const Piece& piece = pieces.emplace_back(piece_from(profile, begin, gap_mm));
    if (piece.end - begin >= kLeastTellingPoints) brightest = std::max(brightest, piece.mean_intensity);
    begin = piece.end;
  }
  std::size_t kept = 0;
  std::size_t next = 0;
  for (const Piece& piece : pieces) {
    const bool enclosure =
        piece.span_mm > gap_mm && piece.lowest_mm > gap_mm && 2 * piece.mean_intensity < brightest;
    for (; next < piece.end; ++next) {
      if (!enclosure) profile[kept++] = profile[next];
    }
  }
  return profile.first(kept);
}

}  // namespace sheetlight

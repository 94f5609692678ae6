#include "core/scan/stages/walls.hpp"

#include <algorithm>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

/// Shorter pieces are too few points to set the standard of brightness.
constexpr std::size_t kLeastTellingPoints = 16;

/// The gap that parts two pieces, as a share of the camera's distance from the table. That distance is the
/// one measure of its size that every rig file has.
constexpr double kGapShare = 1.0 / 8;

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

class WallRemover final : public ProfileStage {
 public:
  WallRemover(const Rig& rig, const ScanOptions& options)
      : walls_(options.walls), profile_options_(options.profile) {
    if (rig.motion && rig.motion->type == MotionType::Turntable && !options.poses)
      gap_mm_ = static_cast<float>(kGapShare * rig.motion->origin_mm->norm());
  }

  void add(std::span<const Profile> profiles, const BatchSink& next) override {
    const bool user_chose = profile_options_.threshold || profile_options_.selection == PeakSelection::All;
    if (!gap_mm_ || (walls_ == Walls::Auto && user_chose)) return next(profiles);
    parts_.assign(profiles.begin(), profiles.end());
    kept_.resize(std::max(kept_.size(), parts_.size()));
    parallel_ranges(parts_.size(), kProfilesPerCore, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) parts_[i].points = without_walls(parts_[i].points, kept_[i]);
    });
    for (std::size_t i = 0; i < parts_.size(); ++i)
      left_out_ += profiles[i].points.size() - parts_[i].points.size();
    next(parts_);
  }

  void set_profile_options(const ProfileOptions& options) override { profile_options_ = options; }

  void add_warnings(std::vector<std::string>& warnings) const override {
    if (left_out_ > 0) {
      warnings.push_back(
          phrase("{} faint points far from the part were taken for walls and left out; {} keeps them",
                 left_out_, SetTo{setting::kWalls, "keep"}));
    }
    if (!gap_mm_ && walls_ == Walls::Remove)
      warnings.push_back(
          phrase("walls can be told from the part only on a turntable, so none were left out"));
  }

 private:
  /// The points themselves, or else those that it has put in `kept`.
  std::span<const ScanPoint> without_walls(std::span<const ScanPoint> points,
                                           std::vector<ScanPoint>& kept) const {
    thread_local std::vector<Piece> pieces;
    pieces.clear();
    float brightest = 0;
    for (std::size_t begin = 0; begin < points.size();) {
      const Piece& piece = pieces.emplace_back(piece_from(points, begin, *gap_mm_));
      if (piece.end - begin >= kLeastTellingPoints) brightest = std::max(brightest, piece.mean_intensity);
      begin = piece.end;
    }
    const auto is_wall = [&](const Piece& piece) {
      return piece.span_mm > *gap_mm_ && piece.lowest_mm > *gap_mm_ && 2 * piece.mean_intensity < brightest;
    };
    if (std::ranges::none_of(pieces, is_wall)) return points;
    kept.clear();
    std::size_t begin = 0;
    for (const Piece& piece : pieces) {
      const auto own = points.subspan(begin, piece.end - begin);
      if (!is_wall(piece)) kept.insert(kept.end(), own.begin(), own.end());
      begin = piece.end;
    }
    return kept;
  }

  Walls walls_;
  ProfileOptions profile_options_;
  std::optional<float> gap_mm_;  // only on a turntable
  std::vector<Profile> parts_;
  std::vector<std::vector<ScanPoint>> kept_;
  std::size_t left_out_ = 0;
};

}  // namespace

std::unique_ptr<ProfileStage> make_wall_remover(const Rig& rig, const ScanOptions& options) {
  return std::make_unique<WallRemover>(rig, options);
}

}  // namespace sheetlight

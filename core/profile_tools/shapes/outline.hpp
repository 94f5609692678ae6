#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/profile_tools/shapes/plane_geometry.hpp"
#include "core/profile_tools/tool.hpp"

namespace sheetlight::profile_shapes {

using Index = std::ptrdiff_t;

/// Three between its two corners.
inline constexpr Index kFewestFacePoints = 5;

/// A stretch of a profile that is straight within the tolerance, and has no void in it.
struct Face {
  Index first = 0;
  Index last = 0;
  Moments moments;  ///< Without its two corners.
  Straight line;
  double length = 0;
  double squares = 0;  ///< Of its moments.
};

/// A profile as the tools see it: from left to right, without its strays, and relative to one of its points.
/// Every length is in mm.
class Outline {
 public:
  explicit Outline(std::size_t most_points);

  void trace(std::span<const ProfilePoint> points, const std::optional<ProfileRange>& range_mm,
             std::span<const float> reaches_mm = {});

  [[nodiscard]] Index size() const { return std::ssize(points_); }
  [[nodiscard]] Spot operator[](Index i) const { return points_[static_cast<std::size_t>(i)].spot; }
  [[nodiscard]] double intensity(Index i) const { return points_[static_cast<std::size_t>(i)].intensity; }
  /// How far beyond the point its surface is known to end; NaN when it is not.
  [[nodiscard]] double reach(Index i) const { return points_[static_cast<std::size_t>(i)].reach; }
  [[nodiscard]] Spot origin() const { return origin_; }
  [[nodiscard]] Index strays() const { return strays_; }

  /// The usual step in x.
  [[nodiscard]] double spacing() const { return spacing_; }
  /// One standard deviation, square to the profile.
  [[nodiscard]] double noise() const { return noise_; }
  /// What departs from a shape by more than this is no noise.
  [[nodiscard]] double tolerance() const { return kToleranceInNoise * noise_; }
  /// Whether something went unseen between two points that follow each other.
  [[nodiscard]] bool is_void(Index a, Index b) const { return std::abs((*this)[a].x - (*this)[b].x) > void_; }

  /// In their order. The first call finds them, and the two below need it to have been made.
  std::span<const Face> faces();
  /// Of the points from `first` to `last`.
  [[nodiscard]] Moments moments(Index first, Index last) const {
    return sums_[static_cast<std::size_t>(last + 1)] - sums_[static_cast<std::size_t>(first)];
  }
  /// Whether one line serves both about as well as their own do.
  [[nodiscard]] bool collinear(const Moments& a, const Moments& b) const {
    return collinear(a, a.squares(), b, b.squares());
  }
  /// The same, for a caller that knows the squares of both.
  [[nodiscard]] bool collinear(const Moments& a, double a_squares, const Moments& b, double b_squares) const {
    constexpr double kByChance = 12;  // of a chi-square with two degrees of freedom, once in 400
    // The second term lets the smaller of the two lie about one noise off, as real surfaces do.
    return (a + b).has_squares_within(a_squares + b_squares +
                                      noise_ * noise_ * (kByChance + std::min(a.count, b.count)));
  }

  /// Room for as many points as there are, for a tool's own use.
  std::vector<Spot>& scratch() { return scratch_; }

 private:
  /// Normal noise passes it once in a thousand profiles of 2,000 points.
  static constexpr double kToleranceInNoise = 5;

  struct LitSpot {
    Spot spot;
    float intensity;
    float reach;
  };

  void make_room(std::size_t count);
  void put_in_order();
  void measure_spacing();
  /// The noise from points so far apart, with no least value.
  [[nodiscard]] double scatter(Index lag) const;
  void measure_noise();
  void drop_strays();
  void split(Index first, Index last);
  void add_face(Index first, Index last, Index run_first);

  std::vector<LitSpot> points_;
  std::vector<LitSpot> spare_;
  std::vector<Spot> scratch_;
  std::vector<Moments> sums_;
  std::vector<Face> faces_;
  std::vector<Index> ends_;
  Spot origin_;
  Index strays_ = 0;
  double spacing_ = 0;
  double void_ = 0;
  double noise_ = 0;
  bool has_faces_ = false;
};

}  // namespace sheetlight::profile_shapes

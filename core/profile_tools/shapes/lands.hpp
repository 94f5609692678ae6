#pragma once

#include "core/profile_tools/shapes/outline.hpp"

/// The straight surfaces that a step, a groove, a gap or a bead lies between.
namespace sheetlight::profile_shapes {

/// Faces within 5 degrees of each other count as parallel.
inline constexpr double kParallelSine = 0.087;

/// The longest faces, in their order. Shorter ones are clutter, or the facets of a curve.
class MainFaces {
 public:
  static constexpr std::size_t kMost = 16;

  explicit MainFaces(Outline& outline);

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] const Face& operator[](std::size_t i) const { return *faces_[i]; }

 private:
  std::array<const Face*, kMost> faces_{};
  std::size_t count_ = 0;
};

/// A face together with those that lie in line with it.
struct Land {
  Moments moments;
  Straight line;
  double length = 0;
  Index inner = 0;  ///< The face's own point that is nearest to the feature.
  Index outer = 0;  ///< The farthest point of them all.
};

/// `outward` is -1 to gather faces on the left, 1 on the right, and 0 on both sides.
Land land_of(Outline& outline, const Face& face, int outward);

/// Two lands, and what lies between them.
struct Joint {
  Land left;
  Land right;
  double span = 0;    ///< From one to the other.
  double offset = 0;  ///< Of the right above the left, where they face each other.
  Index count = 0;    ///< Of the points between them.
  /// The mean height of those points above the higher and the lower of the two lines.
  double above_both = 0;
  double above_either = 0;
  double above_chord = 0;  ///< The same above the line from one land to the other.
  bool unseen = false;     ///< There is a void between them.

  /// How far it sinks on average. The facets of a dome lie above what is between them too, but its chords do
  /// not.
  [[nodiscard]] double hollow() const { return -std::max(above_either, above_chord); }
  /// Within 15 degrees, as two plates that have warped are.
  [[nodiscard]] bool level() const { return left.line.skew(right.line) < 0.26; }
};

/// The joint at which `size_of` gives most, weighed by how plainly its lands show; nothing when it gives none
/// above 0.
std::optional<Joint> best_joint(Outline& outline, double (*size_of)(const Joint&, const Outline&));

/// The top of a hump between two points, or with a `sign` of -1 the bottom of a hollow.
struct Summit {
  Index index = 0;
  Spot spot;
  double height = 0;  ///< From the line, and positive in the direction of `sign`.
  bool seen = true;   ///< False when the surface is still climbing where a void begins.
};

/// It is fitted, so that noise does not add to it: a parabola on a round or flat top, two lines on a sharp
/// one.
Summit summit_of(const Outline& outline, const Straight& line, double sign, Index first, Index last);

/// Where on its line a land ends, when `last` is the last point of it before a wall or a void. `inward` is 1
/// for a land on the left, and -1 for one on the right.
Spot brink_of(const Outline& outline, const Straight& line, Index last, int inward);

}  // namespace sheetlight::profile_shapes

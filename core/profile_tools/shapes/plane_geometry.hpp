#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

/// Points, lines and least squares in a profile's plane. Every length is in mm.
namespace sheetlight::profile_shapes {

struct Spot {
  double x = 0;
  double z = 0;

  friend Spot operator+(Spot a, Spot b) { return {a.x + b.x, a.z + b.z}; }
  friend Spot operator-(Spot a, Spot b) { return {a.x - b.x, a.z - b.z}; }
  friend Spot operator*(double factor, Spot a) { return {factor * a.x, factor * a.z}; }
};

inline double dot(Spot a, Spot b) { return a.x * b.x + a.z * b.z; }
inline double cross(Spot a, Spot b) { return a.x * b.z - a.z * b.x; }
inline double norm(Spot a) { return std::sqrt(dot(a, a)); }
inline Spot between(Spot a, Spot b) { return 0.5 * (a + b); }
inline double degrees_of(double radians) { return radians * 180 / std::numbers::pi; }
/// From 0 to 180 degrees.
inline double degrees_between(Spot a, Spot b) {
  return degrees_of(std::atan2(std::abs(cross(a, b)), dot(a, b)));
}

struct Straight {
  Spot centre;
  Spot way{1, 0};  ///< Unit, and never toward -x.

  static Straight through(Spot from, Spot to) {
    const double length = norm(to - from);
    if (!(length > 0)) return {from};
    return {from, (to.x < from.x ? -1 : 1) / length * (to - from)};
  }

  /// Square to the line, and positive above it.
  [[nodiscard]] double height(Spot spot) const { return cross(way, spot - centre); }
  [[nodiscard]] double along(Spot spot) const { return dot(way, spot - centre); }
  [[nodiscard]] Spot at(double along, double height = 0) const {
    return centre + along * way + height * Spot{-way.z, way.x};
  }
  [[nodiscard]] Spot foot(Spot spot) const { return at(along(spot)); }
  /// The sine of the angle between the two, from 0 to 1.
  [[nodiscard]] double skew(const Straight& other) const { return std::abs(cross(way, other.way)); }
  /// Not finite for parallel lines.
  [[nodiscard]] Spot crossing(const Straight& other) const {
    return at(cross(other.centre - centre, other.way) / cross(way, other.way));
  }
};

/// The sums from which a line is fitted, with distances taken square to it.
struct Moments {
  double count = 0;
  double x = 0;
  double z = 0;
  double xx = 0;
  double xz = 0;
  double zz = 0;

  static Moments of(Spot p) { return {1, p.x, p.z, p.x * p.x, p.x * p.z, p.z * p.z}; }
  friend Moments operator+(const Moments& a, const Moments& b) {
    return {a.count + b.count, a.x + b.x, a.z + b.z, a.xx + b.xx, a.xz + b.xz, a.zz + b.zz};
  }
  friend Moments operator-(const Moments& a, const Moments& b) {
    return {a.count - b.count, a.x - b.x, a.z - b.z, a.xx - b.xx, a.xz - b.xz, a.zz - b.zz};
  }

  [[nodiscard]] Spot mean() const { return {x / count, z / count}; }
  /// Of the same points, moved so that their mean is zero.
  [[nodiscard]] Moments centred() const {
    return {count, 0, 0, xx - x * x / count, xz - x * z / count, zz - z * z / count};
  }
  /// The sum of the squared distances from line().
  [[nodiscard]] double squares() const {
    const Moments c = centred();
    return std::max(0.0, (c.xx + c.zz) / 2 - norm({(c.xx - c.zz) / 2, c.xz}));
  }
  /// Whether squares() is at most so much, without its divisions and its root.
  [[nodiscard]] bool has_squares_within(double most) const {
    const double a = count * (xx - most) - x * x;
    const double b = count * (zz - most) - z * z;
    const double c = count * xz - x * z;
    return a <= 0 || b <= 0 || a * b <= c * c;
  }
  [[nodiscard]] Straight line() const {
    const Moments c = centred();
    const double half = (c.xx - c.zz) / 2;
    const double root = norm({half, c.xz});
    return {mean(), Straight::through({}, half >= 0 ? Spot{root + half, c.xz} : Spot{c.xz, root - half}).way};
  }
};

/// Least squares for three unknowns.
class ThreeUnknowns {
 public:
  using Row = std::array<double, 3>;

  /// One equation: a u0 + b u1 + c u2 = value.
  void add(double a, double b, double c, double value) {
    aa_ += a * a, ab_ += a * b, ac_ += a * c, bb_ += b * b, bc_ += b * c, cc_ += c * c;
    av_ += a * value, bv_ += b * value, cv_ += c * value;
  }

  /// Nothing when the equations leave an unknown free.
  [[nodiscard]] std::optional<Row> solve() const {
    constexpr double kLeastRelativeDeterminant = 1e-13;  // below it, rounding decides
    const double m00 = bb_ * cc_ - bc_ * bc_;
    const double m01 = ac_ * bc_ - ab_ * cc_;
    const double m02 = ab_ * bc_ - ac_ * bb_;
    const double m11 = aa_ * cc_ - ac_ * ac_;
    const double m12 = ab_ * ac_ - aa_ * bc_;
    const double m22 = aa_ * bb_ - ab_ * ab_;
    const double determinant = aa_ * m00 + ab_ * m01 + ac_ * m02;
    if (!(determinant > kLeastRelativeDeterminant * aa_ * bb_ * cc_)) return std::nullopt;
    return Row{(m00 * av_ + m01 * bv_ + m02 * cv_) / determinant,
               (m01 * av_ + m11 * bv_ + m12 * cv_) / determinant,
               (m02 * av_ + m12 * bv_ + m22 * cv_) / determinant};
  }

 private:
  double aa_ = 0, ab_ = 0, ac_ = 0, bb_ = 0, bc_ = 0, cc_ = 0, av_ = 0, bv_ = 0, cv_ = 0;
};

inline double middle_of_three(double a, double b, double c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

}  // namespace sheetlight::profile_shapes

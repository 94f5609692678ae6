#pragma once

#include <cmath>

#include "core/vision/pixels/grey_pixels.hpp"

/// Ellipses and their least-squares fit, for both back ends. Only correctly rounded operations are used, in a
/// fixed order, so that the two take the same decisions.
namespace sheetlight::vision {

struct Vector2 {
  float x;
  float y;
};

/// The points p with (p - centre)' Q (p - centre) = 1, where Q = [xx xy; xy yy].
struct Ellipse {
  Vector2 centre;
  float xx;
  float xy;
  float yy;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float radius() const { return 1.0F / sqrtf(sqrtf(xx * yy - xy * xy)); }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float spread() const {
    return sqrtf(0.25F * (xx - yy) * (xx - yy) + xy * xy);
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float semi_major() const {
    return 1.0F / sqrtf(0.5F * (xx + yy) - spread());
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float semi_minor() const {
    return 1.0F / sqrtf(0.5F * (xx + yy) + spread());
  }
  /// Q v: the outward normal, not of unit length, in the direction `v` from the centre.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE Vector2 normal(Vector2 v) const {
    return {xx * v.x + xy * v.y, xy * v.x + yy * v.y};
  }

  /// The square of Sampson's distance from the outline, which is close to the true one near it.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float distance2(Vector2 point) const {
    const Vector2 v{point.x - centre.x, point.y - centre.y};
    const Vector2 n = normal(v);
    const float excess = v.x * n.x + v.y * n.y - 1.0F;
    return excess * excess / (4.0F * (n.x * n.x + n.y * n.y) + 1e-20F);
  }

  /// The same ellipse in a picture of twice the resolution.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE Ellipse doubled() const {
    return {{2 * centre.x + 0.5F, 2 * centre.y + 0.5F}, 0.25F * xx, 0.25F * xy, 0.25F * yy};
  }
};

/// The normal equations of A u^2 + B u v + C v^2 + D u + E v = 1, with (u, v) = (p - origin) * scale for an
/// origin inside the ellipse, followed by sums that judge the points.
struct ConicSums {
  enum Term { U4, U3V, U2V2, UV3, V4, U3, U2V, UV2, V3, U2, UV, V2, U, V, Count, Distance2, Contrast, Terms };
  float of[Terms] = {};

  SHEETLIGHT_HOST_DEVICE void add(Vector2 point, Vector2 origin, float scale) {
    const float u = (point.x - origin.x) * scale;
    const float v = (point.y - origin.y) * scale;
    const float uu = u * u;
    const float uv = u * v;
    const float vv = v * v;
    of[U4] += uu * uu;
    of[U3V] += uu * uv;
    of[U2V2] += uu * vv;
    of[UV3] += uv * vv;
    of[V4] += vv * vv;
    of[U3] += uu * u;
    of[U2V] += uu * v;
    of[UV2] += u * vv;
    of[V3] += vv * v;
    of[U2] += uu;
    of[UV] += uv;
    of[V2] += vv;
    of[U] += u;
    of[V] += v;
    of[Count] += 1.0F;
  }

  /// False when the points do not determine an ellipse.
  SHEETLIGHT_HOST_DEVICE bool solve(Vector2 origin, float scale, Ellipse& ellipse) const {
    if (of[Count] < 5.0F) return false;
    // The upper triangle, and the right-hand side.
    float m[5][6] = {{of[U4], of[U3V], of[U2V2], of[U3], of[U2V], of[U2]},
                     {0, of[U2V2], of[UV3], of[U2V], of[UV2], of[UV]},
                     {0, 0, of[V4], of[UV2], of[V3], of[V2]},
                     {0, 0, 0, of[U2], of[UV], of[U]},
                     {0, 0, 0, 0, of[V2], of[V]}};
    float inverse[5];
    SHEETLIGHT_UNROLL
    for (int i = 0; i < 5; ++i) {
      if (!(m[i][i] > 1e-5F)) return false;
      inverse[i] = 1.0F / m[i][i];
      SHEETLIGHT_UNROLL
      for (int row = i + 1; row < 5; ++row) {
        const float factor = m[i][row] * inverse[i];
        SHEETLIGHT_UNROLL
        for (int column = row; column < 6; ++column) m[row][column] -= factor * m[i][column];
      }
    }
    float c[5];
    SHEETLIGHT_UNROLL
    for (int i = 4; i >= 0; --i) {
      float rest = m[i][5];
      SHEETLIGHT_UNROLL
      for (int column = i + 1; column < 5; ++column) rest -= m[i][column] * c[column];
      c[i] = rest * inverse[i];
    }
    const float determinant = 4.0F * c[0] * c[2] - c[1] * c[1];
    // This also refuses ellipses flatter than about 1 to 7.
    if (!(c[0] > 0 && determinant > 0.08F * (c[0] + c[2]) * (c[0] + c[2]))) return false;
    const float u = (c[1] * c[4] - 2.0F * c[2] * c[3]) / determinant;
    const float v = (c[1] * c[3] - 2.0F * c[0] * c[4]) / determinant;
    const float gain = scale * scale / (1.0F - 0.5F * (c[3] * u + c[4] * v));
    ellipse = {{origin.x + u / scale, origin.y + v / scale}, c[0] * gain, 0.5F * c[1] * gain, c[2] * gain};
    return true;
  }
};

}  // namespace sheetlight::vision

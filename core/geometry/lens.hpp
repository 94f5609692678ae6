#pragma once

#include <cmath>

#include "core/base/host_device.hpp"
#include "core/geometry/lens_model.hpp"

/// OpenCV's lens model on normalised coordinates, for the host, the device and automatic derivatives.
/// With r2 = x^2 + y^2 and s = (1 + k1 r2 + k2 r2^2 + k3 r2^3) / (1 + k4 r2 + k5 r2^2 + k6 r2^3):
///   xd = x s + 2 p1 x y + p2 (r2 + 2 x^2)
///   yd = y s + 2 p2 x y + p1 (r2 + 2 y^2)
/// `k` points at the eight coefficients k1 k2 p1 p2 k3 k4 k5 k6.
namespace sheetlight {

template <class T, class K>
SHEETLIGHT_HOST_DEVICE void distort(const K* k, const T& x, const T& y, T& xd, T& yd) {
  const T r2 = x * x + y * y;
  const T s = (T(1) + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (T(1) + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  xd = x * s + T(2) * k[2] * x * y + k[3] * (r2 + T(2) * x * x);
  yd = y * s + T(2) * k[3] * x * y + k[2] * (r2 + T(2) * y * y);
}

/// One Newton step of (x, y) toward the point that distorts to (xd, yd). Returns the step's squared length;
/// `orientation` is positive where the model has not folded over. T may be a SIMD vector.
template <class T, class K>
SHEETLIGHT_HOST_DEVICE T undistortion_step(const K* k, const T& xd, const T& yd, T& x, T& y, T& orientation) {
  const K one = 1;
  const K two = 2;
  const K three = 3;
  const T r2 = x * x + y * y;
  const T inverse = one / (one + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const T s = (one + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) * inverse;
  const T slope =
      two * inverse *
      (k[0] + r2 * (two * k[1] + r2 * (three * k[4])) - s * (k[5] + r2 * (two * k[6] + r2 * (three * k[7]))));
  const T shared = s + two * (k[2] * y + k[3] * x);
  const T ex = x * shared + k[3] * r2 - xd;
  const T ey = y * shared + k[2] * r2 - yd;
  const T jxx = shared + x * (slope * x + two * two * k[3]);
  const T jyy = shared + y * (slope * y + two * two * k[2]);
  const T jxy = slope * x * y + two * (k[2] * x + k[3] * y);
  const T determinant = jxx * jyy - jxy * jxy;
  orientation = determinant < s ? determinant : s;
  const T scale = one / determinant;
  const T dx = (jyy * ex - jxy * ey) * scale;
  const T dy = (jxx * ey - jxy * ex) * scale;
  x -= dx;
  y -= dy;
  return dx * dx + dy * dy;
}

inline constexpr int kUndistortionSteps = 20;

/// Newton's method doubles the correct digits, so after a step this short (squared) the error is rounding.
template <class T>
inline constexpr T kConvergedStep2 = sizeof(T) == sizeof(float) ? T(1e-9) : T(1e-18);

/// Inverts distort() to convergence. False where there is no inverse.
template <class T>
SHEETLIGHT_HOST_DEVICE bool undistort(const T* k, T xd, T yd, T& x, T& y) {
  x = xd;
  y = yd;
  for (int i = 0; i < kUndistortionSteps; ++i) {
    T orientation;
    if (undistortion_step(k, xd, yd, x, y, orientation) < kConvergedStep2<T>) return orientation > 0;
  }
  return false;
}

/// How a tilted sensor cuts the distorted rays, as in OpenCV: with w = 1 + wx x + wy y, the place (x, y)
/// becomes (xx x, yx x + yy y) / w.
template <class T>
struct SensorTilt {
  T xx = T(1);
  T yx = T(0);
  T yy = T(1);
  T wx = T(0);
  T wy = T(0);

  /// From OpenCV's tauX and tauY.
  static SensorTilt of(const T& x_rad, const T& y_rad) {
    using std::cos;
    using std::tan;
    return {T(1) / cos(y_rad), -tan(x_rad) * tan(y_rad), T(1) / cos(x_rad), tan(y_rad) / cos(x_rad),
            -tan(x_rad)};
  }

  SHEETLIGHT_HOST_DEVICE void apply(T& x, T& y) const {
    const T scale = T(1) / (T(1) + (wx * x + wy * y));
    y = (yx * x + yy * y) * scale;
    x = xx * x * scale;
  }

  /// False for a place behind the lens.
  SHEETLIGHT_HOST_DEVICE bool undo(T& x, T& y) const {
    x = x / xx;
    y = (y - yx * x) / yy;
    const T w = T(1) - (wx * x + wy * y);
    x = x / w;
    y = y / w;
    return w > T(0);
  }
};

/// A fisheye puts a ray that is t radians off its axis at t (1 + k1 t^2 + k2 t^4 + k3 t^6 + k4 t^8) from the
/// centre. `k` points at k1 to k4. The tangent and its inverse are spelt out here, since those of the host's
/// and the device's libraries differ in the last bit.
template <class T, class K>
SHEETLIGHT_HOST_DEVICE void distort_fisheye(const K* k, const T& x, const T& y, T& xd, T& yd) {
  using std::sqrt;
  // Three halvings bring any angle below 12 degrees, where ten terms of the arc tangent's series are exact.
  const T r2 = x * x + y * y;
  T part = T(1);
  for (int i = 0; i < 3; ++i) part = part / (T(1) + sqrt(T(1) + r2 * part * part));
  const T small2 = r2 * part * part;
  T series = T(0);
  for (int odd = 19; odd > 0; odd -= 2) series = T(1) / T(odd) - small2 * series;
  const T angle_per_r = T(8) * part * series;
  const T t2 = r2 * angle_per_r * angle_per_r;
  const T s = angle_per_r * (T(1) + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))));
  xd = x * s;
  yd = y * s;
}

/// The square of 87 degrees, in radians. Rays are (x, y, 1), which cannot reach a quarter turn.
template <class T>
inline constexpr T kWidestFisheyeAngle2 = T(2.3056);

/// Inverts distort_fisheye() to convergence. False where there is no inverse.
template <class T>
SHEETLIGHT_HOST_DEVICE bool undistort_fisheye(const T* k, T xd, T yd, T& x, T& y) {
  x = xd;
  y = yd;
  const T rd2 = xd * xd + yd * yd;
  T angle_per_rd = 1;
  for (int i = 0; i < kUndistortionSteps; ++i) {
    T t2 = rd2 * angle_per_rd * angle_per_rd;
    const T s = 1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3])));
    const T slope = 1 + t2 * (3 * k[0] + t2 * (5 * k[1] + t2 * (7 * k[2] + t2 * (9 * k[3]))));
    const T step = (angle_per_rd * s - 1) / slope;
    angle_per_rd -= step;
    if (!(step * step < kConvergedStep2<T>)) continue;
    t2 = rd2 * angle_per_rd * angle_per_rd;
    T angle_per_tangent = 23;  // Lambert's continued fraction
    for (int odd = 21; odd > 0; odd -= 2) angle_per_tangent = T(odd) - t2 / angle_per_tangent;
    x = xd * (angle_per_rd / angle_per_tangent);
    y = yd * (angle_per_rd / angle_per_tangent);
    return slope > 0 && angle_per_rd > 0 && t2 < kWidestFisheyeAngle2<T>;
  }
  return false;
}

/// From the ray (x, y, 1) to normalised coordinates on the sensor, through any lens.
template <class T, class K>
SHEETLIGHT_HOST_DEVICE void to_sensor(LensModel model, const K* k, const SensorTilt<T>& tilt, const T& x,
                                      const T& y, T& xd, T& yd) {
  if (model == LensModel::Fisheye) {
    distort_fisheye(k, x, y, xd, yd);
  } else {
    distort(k, x, y, xd, yd);
    if (model == LensModel::Tilted) tilt.apply(xd, yd);
  }
}

/// The reverse. False beyond the lens model.
template <class T>
SHEETLIGHT_HOST_DEVICE bool from_sensor(LensModel model, const T* k, const SensorTilt<T>& tilt, T xd, T yd,
                                        T& x, T& y) {
  if (model == LensModel::Fisheye) return undistort_fisheye(k, xd, yd, x, y);
  const bool in_front = model != LensModel::Tilted || tilt.undo(xd, yd);
  return undistort(k, xd, yd, x, y) && in_front;
}

}  // namespace sheetlight

#pragma once

#include "core/base/host_device.hpp"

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

}  // namespace sheetlight

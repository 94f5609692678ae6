#pragma once

#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "core/profile_tools/tool.hpp"

/// Profiles of known shape. A height that is not finite is unseen.
namespace sheetlight::test {

using Heights = std::function<double(double x_mm)>;

struct Drawing {
  double half_width_mm = 30;
  double spacing_mm = 0.1;
  double noise_mm = 0.01;
  double tilt_deg = 0;  ///< The shape is turned about its origin.
  double stray_share = 0;
  double lost_share = 0;
  double shift_mm = 0;
  unsigned seed = 1;
};

inline std::vector<ProfilePoint> drawn(const Heights& heights, const Drawing& how = {}) {
  std::mt19937 random(how.seed);
  std::uniform_real_distribution<double> share(0, 1);
  std::normal_distribution<double> noise(0, 1);
  const double cosine = std::cos(how.tilt_deg * M_PI / 180);
  const double sine = std::sin(how.tilt_deg * M_PI / 180);
  const double start_mm = share(random) * how.spacing_mm - how.half_width_mm;
  std::vector<ProfilePoint> points;
  for (int i = 0; i < 2 * how.half_width_mm / how.spacing_mm; ++i) {
    const double x = start_mm + i * how.spacing_mm;
    double z = heights(x) + how.noise_mm * noise(random);
    if (share(random) < how.stray_share) z += 10 * share(random) - 5;
    if (share(random) >= how.lost_share && std::isfinite(z))
      points.push_back({how.shift_mm + cosine * x - sine * z, 40 + sine * x + cosine * z});
  }
  return points;
}

inline Heights v_groove(double width_mm, double depth_mm, double at_mm = 0) {
  return [=](double x) { return std::min(0.0, depth_mm * (2 * std::abs(x - at_mm) / width_mm - 1)); };
}

/// A cap of a circle. A negative height makes it a U groove.
inline Heights cap(double width_mm, double height_mm, double at_mm = 0) {
  const double rise = std::abs(height_mm);
  const double radius = width_mm * width_mm / (8 * rise) + rise / 2;
  return [=](double x) {
    const double off = x - at_mm;
    return std::abs(off) < width_mm / 2
               ? std::copysign(std::sqrt(radius * radius - off * off) - radius + rise, height_mm)
               : 0;
  };
}

inline Heights block(double width_mm, double height_mm, double at_mm = 0) {
  return [=](double x) { return std::abs(x - at_mm) < width_mm / 2 ? height_mm : 0; };
}

/// Two panels with edges of that radius, the right one higher by `flush_mm`, and `floor_mm` between them.
inline Heights panels(double gap_mm, double flush_mm, double radius_mm = 0, double floor_mm = NAN,
                      double at_mm = 0) {
  return [=](double x) {
    const double in = std::abs(x - at_mm) - gap_mm / 2;
    const double round = std::max(radius_mm - in, 0.0);
    return in < 0 ? floor_mm
                  : (x > at_mm ? flush_mm : 0) - radius_mm + std::sqrt(radius_mm * radius_mm - round * round);
  };
}

inline Heights operator+(const Heights& a, const Heights& b) {
  return [=](double x) { return a(x) + b(x); };
}

}  // namespace sheetlight::test

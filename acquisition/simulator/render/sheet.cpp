#include "acquisition/simulator/render/sheet.hpp"

#include <algorithm>
#include <cmath>

namespace sheetlight::sim {
namespace {

using Eigen::Vector3d;

constexpr double kFanSpacingPx = 6;

}  // namespace

void LaserLight::reset(int width, int height) {
  for (const Eigen::Vector2i& pixel : lit_) plane_[pixel.y() * width_ + pixel.x()] = 0;
  lit_.clear();
  width_ = width;
  plane_.resize(static_cast<std::size_t>(width) * height);
}

void LaserLight::add(int x, int y, float light) {
  float& sum = plane_[y * width_ + x];
  if (sum == 0) lit_.emplace_back(x, y);
  sum += light;
}

void LaserLight::scale(float factor) {
  for (const Eigen::Vector2i& pixel : lit_) plane_[pixel.y() * width_ + pixel.x()] *= factor;
}

void LaserLight::blur(double sigma_px) {
  if (!(sigma_px > 0)) return;
  // Passes of three taps add their variances, and give the right one even below a pixel.
  constexpr double kPassVariance = 1.0 / 3;
  const int passes = static_cast<int>(std::ceil(sigma_px * sigma_px / kPassVariance));
  const auto side = static_cast<float>(sigma_px * sigma_px / passes / 2);
  const Eigen::Vector2i size(width_, static_cast<int>(plane_.size()) / width_);
  for (int pass = 0; pass < 2 * passes; ++pass) {
    sharp_.clear();
    for (const Eigen::Vector2i& pixel : lit_) sharp_.emplace_back(pixel, at(pixel.x(), pixel.y()));
    reset(size.x(), size.y());
    for (const auto& [pixel, light] : sharp_) {
      for (int step = -1; step <= 1 && light > 1e-5F; ++step) {
        const Eigen::Vector2i to = (pixel + step * Eigen::Vector2i::Unit(pass % 2))
                                       .cwiseMax(0)
                                       .cwiseMin(size - Eigen::Vector2i::Ones());
        add(to.x(), to.y(), light * (step == 0 ? 1 - 2 * side : side));
      }
    }
  }
}

Sheet::Sheet(const Laser& laser, const std::optional<Vector3d>& emitter_mm, const Optics& optics,
             const RenderOptions& options)
    : normal(laser.normal),
      distance_mm(laser.distance_mm),
      across(std::abs(normal.y()) >= std::abs(normal.x())),
      waist_mm(options.sheet_sigma_mm),
      reach_mm(kSheetReach * waist_mm),
      bow_(laser.bow.data()),
      divergence_(options.sheet_divergence) {
  emitter = emitter_mm.value_or(Vector3d::Zero());
  emitter += (distance_mm - normal.dot(emitter)) * normal;

  const Vector3d middle = optics.ray(optics.width() / 2.0, optics.height() / 2.0);
  focus_mm_ = (middle * (distance_mm / normal.dot(middle)) - emitter).norm();

  std::vector<Vector3d> seen;  // from the emitter to where a grid of pixels meets the sheet
  Vector3d aim = Vector3d::Zero();
  constexpr int kGrid = 8;
  for (int row = 0; row <= kGrid; ++row) {
    for (int column = 0; column <= kGrid; ++column) {
      const Vector3d ray = optics.ray(optics.width() * column / double{kGrid} - 0.5,
                                      optics.height() * row / double{kGrid} - 0.5);
      const double approach = normal.dot(ray);
      if (!(approach > 0)) continue;
      const Vector3d point = ray * (distance_mm / approach);
      aim += seen.emplace_back((point - emitter).normalized());
      reach_mm = std::max(reach_mm, std::abs(bend_mm(point)) + kSheetReach * sigma_mm(point));
    }
  }
  if (seen.empty()) return;
  aim.normalize();
  const Vector3d side = normal.cross(aim);
  double lowest = 0;
  double highest = 0;
  for (const Vector3d& direction : seen) {
    const double angle = std::atan2(direction.dot(side), direction.dot(aim));
    lowest = std::min(lowest, angle);
    highest = std::max(highest, angle);
  }
  const int steps = static_cast<int>((across ? optics.width() : optics.height()) / kFanSpacingPx) + 1;
  for (int i = -2; i <= steps + 2; ++i) {
    const double angle = lowest + (highest - lowest) * i / steps;
    fan.emplace_back(std::cos(angle) * aim + std::sin(angle) * side);
  }
}

double Sheet::bend_mm(const Vector3d& point_mm) const {
  const Vector3d squares(point_mm.x() * point_mm.x(), point_mm.x() * point_mm.y(),
                         point_mm.y() * point_mm.y());
  return bow_.dot(squares) / point_mm.z();
}

double Sheet::sigma_mm(const Vector3d& point_mm) const {
  if (divergence_ == 0) return waist_mm;
  const double spread_mm = divergence_ * ((point_mm - emitter).norm() - focus_mm_);
  return std::sqrt(waist_mm * waist_mm + spread_mm * spread_mm);
}

Sheet::Section Sheet::at(const Vector3d& point_mm) const {
  const double per_sigma = 1 / sigma_mm(point_mm);
  return {(normal.dot(point_mm) - distance_mm + bend_mm(point_mm)) * per_sigma, waist_mm * per_sigma};
}

}  // namespace sheetlight::sim

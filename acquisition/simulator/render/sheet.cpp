#include "acquisition/simulator/render/sheet.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "acquisition/simulator/render/gaussian.hpp"
#include "acquisition/simulator/render/lit_cells.hpp"
#include "acquisition/simulator/render/stray_light.hpp"

namespace sheetlight::sim {
namespace {

using Eigen::Vector3d;

constexpr double kFanSpacingPx = 6;

/// Integrates the sheet's light over the pixels of one line.
class LinePainter {
 public:
  LinePainter(const Sheet& sheet, const RenderContext& context, int line, LaserLight& light)
      : sheet_(sheet),
        context_(context),
        light_(light),
        line_(line),
        length_(sheet.across ? context.optics.height() : context.optics.width()) {
    const std::optional<Reflection>& reflection = context.options.reflection;
    const double share = (line + 0.5) / (sheet.across ? context.optics.width() : context.optics.height());
    reflected_ = reflection && share >= reflection->from && share < reflection->to;
  }

  /// Cells come in rising order.
  void paint(int cell) {
    const int first = cell * kCellPx;
    const Sample start = cell == next_cell_ ? end_ : sample(first - 0.5);
    end_ = sample(first + kCellPx - 0.5);
    next_cell_ = cell + 1;
    const int count = std::min(kCellPx, length_ - first);
    if (start.like(end_)) {
      const bool beside = std::min(start.sigmas, end_.sigmas) > kSheetReach ||
                          std::max(start.sigmas, end_.sigmas) < -kSheetReach;
      if (start.facing == 0 || beside) return;
      if (start.hit.flat) {
        paint_flat(start, first, count);
        return;
      }
    }
    Sample from = start;
    for (int i = 0; i < count; ++i) {
      const Sample to = i + 1 == kCellPx ? end_ : sample(first + i + 0.5);
      if (from.like(to)) {
        const float shade = (from.facing + to.facing) / 2 * albedo(from, first + i);
        add(first + i, shade * mean_gaussian(from.sigmas, to.sigmas));
      } else {
        paint_edge(first + i);
      }
      from = to;
    }
  }

 private:
  struct Sample {
    Hit hit;
    Vector3d point = Vector3d::Zero();
    float sigmas = 0;  ///< From the middle of the sheet.
    float facing = 0;  ///< What it scatters of the light in the sheet's middle; 0 in shadow.

    [[nodiscard]] bool like(const Sample& other) const {
      return hit.face == other.hit.face && (facing > 0) == (other.facing > 0);
    }
  };

  [[nodiscard]] Sample sample(double at) const {
    const Vector3d ray = sheet_.across ? context_.optics.ray(line_, at) : context_.optics.ray(at, line_);
    Sample result{.hit = context_.look(ray)};
    if (!result.hit) return result;
    result.point = result.hit.along * ray;
    const double offset_mm = sheet_.normal.dot(result.point) - sheet_.distance_mm;
    const Sheet::Section section = sheet_.at(result.point);
    result.sigmas = static_cast<float>(section.sigmas);
    const Vector3d origin = sheet_.emitter + offset_mm * sheet_.normal;
    const Vector3d beam = result.point - origin;
    const double facing = -result.hit.normal.dot(beam) / beam.norm();
    if (facing < 1e-4) return result;
    const bool within = std::abs(result.sigmas) < kSheetReach;
    if (within && context_.tracer.cast(origin, beam).along < 1 - 1e-6) return result;
    result.facing =
        static_cast<float>(facing * section.peak) * matt_share(context_.tracer.surface(result.hit));
    return result;
  }

  /// On a plane, the distance from the sheet over the depth and one over the depth are both linear.
  void paint_flat(const Sample& start, int first, int count) {
    const auto start_weight = static_cast<float>(end_.point.z() / start.point.z());
    const float facing = (start.facing + end_.facing) / 2;
    float from = start.sigmas;
    for (int i = 0; i < count; ++i) {
      const float share = static_cast<float>(i + 1) / kCellPx;
      const float weight = start_weight * (1 - share);
      const float to = (weight * start.sigmas + share * end_.sigmas) / (weight + share);
      add(first + i, facing * albedo(start, first + i) * mean_gaussian(from, to));
      from = to;
    }
  }

  void paint_edge(int at) {
    constexpr int kSamples = 4;
    float sum = 0;
    for (int i = 0; i < kSamples; ++i) {
      const Sample part = sample(at - 0.5 + (i + 0.5) / kSamples);
      sum += part.facing * albedo(part, at) * std::exp(-part.sigmas * part.sigmas / 2);
    }
    add(at, sum / kSamples);
  }

  [[nodiscard]] float albedo(const Sample& near, int at) const {
    if (near.facing == 0) return 0;
    return sheet_.across ? context_.albedo(near.hit, near.point, line_, at)
                         : context_.albedo(near.hit, near.point, at, line_);
  }

  void add(int at, float light) {
    if (!(light > 1e-5F)) return;
    put(at, light);
    if (!reflected_) return;
    const Reflection& reflection = *context_.options.reflection;
    const int mirrored = at + reflection.offset_px;
    if (mirrored >= 0 && mirrored < length_) put(mirrored, light * static_cast<float>(reflection.gain));
  }

  void put(int at, float light) { light_.add(sheet_.across ? line_ : at, sheet_.across ? at : line_, light); }

  const Sheet& sheet_;
  const RenderContext& context_;
  LaserLight& light_;
  int line_;
  int length_;
  bool reflected_ = false;
  int next_cell_ = -1;
  Sample end_;
};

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

void Sheet::shine(const RenderContext& context, LaserLight& light) const {
  thread_local LitCells cells;
  cells.find(*this, context);
  const int lines = across ? context.optics.width() : context.optics.height();
  for (int line = 0; line < lines; ++line) {
    LinePainter painter(*this, context, line, light);
    for (int index = 0; index < cells.words_per_line(); ++index) {
      for (std::uint64_t word = cells.word(line, index); word != 0; word &= word - 1) {
        painter.paint(index * 64 + std::countr_zero(word));
      }
    }
  }
  add_stray_light(*this, context, light);
}

}  // namespace sheetlight::sim

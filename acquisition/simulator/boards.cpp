#include "acquisition/simulator/boards.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "acquisition/simulator/render/gaussian.hpp"
#include "acquisition/simulator/render/optics.hpp"
#include "acquisition/simulator/render/print.hpp"
#include "acquisition/simulator/render/random.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::sim {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector2d;
using Eigen::Vector3d;

constexpr double kThicknessMm = 3;

float length_of(float x, float y) { return std::sqrt(x * x + y * y) + 1e-9F; }

/// The whole number from `lowest` to `highest` that is nearest to `value`.
int nearest(float value, int lowest, int highest) {
  if (!(value > static_cast<float>(lowest))) return lowest;
  return static_cast<int>(std::lrint(std::min(value, static_cast<float>(highest))));
}

class Chess final : public Texture {
 public:
  Chess(int columns, int rows, double square_mm)
      : columns_(columns), rows_(rows), squares_per_mm_(static_cast<float>(1 / square_mm)) {}

  [[nodiscard]] float albedo(const Footprint& at) const override {
    const Bands across = bands(at.u_mm, length_of(at.du_x, at.du_y), columns_);
    const Bands down = bands(at.v_mm, length_of(at.dv_x, at.dv_y), rows_);
    return printed(1 - across.even * down.even - across.odd * down.odd);
  }

 private:
  /// The shares of a blurred sample that fall on even and on odd rows of squares; the rest is margin.
  struct Bands {
    float even = 0;
    float odd = 0;
  };

  [[nodiscard]] Bands bands(float at_mm, float blur_mm, int corners) const {
    const float at = at_mm * squares_per_mm_;
    const int line = nearest(at, -1, corners);
    const float beyond = normal_share_below((at - static_cast<float>(line)) / (blur_mm * squares_per_mm_));
    const float before = line >= 0 ? 1 - beyond : 0;
    const float after = line < corners ? beyond : 0;
    return line % 2 == 0 ? Bands{before, after} : Bands{after, before};
  }

  int columns_;
  int rows_;
  float squares_per_mm_;
};

class Dots final : public Texture {
 public:
  Dots(int columns, int rows, double spacing_mm, double radius_mm, bool staggered)
      : columns_(columns),
        rows_(rows),
        spacing_mm_(static_cast<float>(spacing_mm)),
        radius_mm_(static_cast<float>(radius_mm)),
        staggered_(staggered) {}

  [[nodiscard]] float albedo(const Footprint& at) const override {
    const int row = nearest(at.v_mm / spacing_mm_, 0, rows_ - 1);
    const float pitch_mm = staggered_ ? 2 * spacing_mm_ : spacing_mm_;
    const float along_mm = at.u_mm - (staggered_ && row % 2 == 1 ? spacing_mm_ : 0);
    const float u = along_mm - static_cast<float>(nearest(along_mm / pitch_mm, 0, columns_ - 1)) * pitch_mm;
    const float v = at.v_mm - static_cast<float>(row) * spacing_mm_;
    const float distance_mm = length_of(u, v);
    const float blur_mm = length_of(u * at.du_x + v * at.dv_x, u * at.du_y + v * at.dv_y) / distance_mm;
    return printed(normal_share_below((distance_mm - radius_mm_) / std::min(blur_mm, radius_mm_)));
  }

 private:
  int columns_;
  int rows_;
  float spacing_mm_;
  float radius_mm_;
  bool staggered_;
};

Board make_board(std::shared_ptr<const Texture> print, std::vector<Vector3d> points_mm,
                 const Vector2d& min_mm, const Vector2d& max_mm) {
  const Box card{{min_mm.x(), min_mm.y(), 0}, {max_mm.x(), max_mm.y(), kThicknessMm}};
  return {{.shape = card, .surface = {.texture = std::move(print)}}, std::move(points_mm), min_mm, max_mm};
}

Board grid_board(std::shared_ptr<const Texture> print, int columns, int rows, double spacing_mm,
                 bool staggered, double border_mm) {
  std::vector<Vector3d> points_mm;
  Vector2d last_mm = Vector2d::Zero();
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int x = staggered ? 2 * column + row % 2 : column;
      last_mm = last_mm.cwiseMax(points_mm.emplace_back(x * spacing_mm, row * spacing_mm, 0).head<2>());
    }
  }
  const Vector2d border = Vector2d::Constant(border_mm);
  return make_board(std::move(print), std::move(points_mm), -border, last_mm + border);
}

bool in_view(const Camera& camera, const Board& board, const Isometry3d& camera_from_board) {
  for (const double x : {board.min_mm.x(), board.max_mm.x()}) {
    for (const double y : {board.min_mm.y(), board.max_mm.y()}) {
      const Vector3d corner = camera_from_board * Vector3d(x, y, 0);
      const Vector2d direction = corner.head<2>() / corner.z();
      const Vector2d pixel = sensor_pixel(camera, direction);
      const bool inside =
          pixel.minCoeff() > 4 && pixel.x() < camera.width - 5 && pixel.y() < camera.height - 5;
      const bool folded = !((sensor_ray(camera, pixel).head<2>() - direction).norm() < 1e-3);
      if (corner.z() <= 0 || !inside || folded) return false;
    }
  }
  return true;
}

}  // namespace

Vector3d Board::centre_mm() const {
  return {(min_mm.x() + max_mm.x()) / 2, (min_mm.y() + max_mm.y()) / 2, 0};
}

Board chess_board(int columns, int rows, double square_mm, double margin_mm) {
  return grid_board(std::make_shared<Chess>(columns, rows, square_mm), columns, rows, square_mm, false,
                    square_mm + margin_mm);
}

Board circle_board(int columns, int rows, double spacing_mm, double margin_mm) {
  const double radius_mm = spacing_mm / 4;
  return grid_board(std::make_shared<Dots>(columns, rows, spacing_mm, radius_mm, false), columns, rows,
                    spacing_mm, false, radius_mm + margin_mm);
}

Board asymmetric_circle_board(int columns, int rows, double spacing_mm, double margin_mm) {
  const double radius_mm = 0.4 * spacing_mm;
  return grid_board(std::make_shared<Dots>(columns, rows, spacing_mm, radius_mm, true), columns, rows,
                    spacing_mm, true, radius_mm + margin_mm);
}

Board bitmap_board(const ImageView& bitmap, double mm_per_px, double margin_mm) {
  const Vector2d margin = Vector2d::Constant(margin_mm);
  return make_board(bitmap_texture(bitmap, mm_per_px), {}, -margin,
                    mm_per_px * Vector2d(bitmap.width, bitmap.height) + margin);
}

Isometry3d board_pose(const Board& board, const Vector3d& centre_mm, double tilt_x_deg, double tilt_y_deg,
                      double spin_deg) {
  const auto turn = [](int axis, double degrees) {
    return Eigen::AngleAxisd(to_radians(degrees), Vector3d::Unit(axis)).toRotationMatrix();
  };
  Isometry3d pose = Isometry3d::Identity();
  pose.linear() = turn(1, tilt_y_deg) * turn(0, tilt_x_deg) * turn(2, spin_deg);
  pose.translation() = centre_mm - pose.linear() * board.centre_mm();
  return pose;
}

std::vector<Isometry3d> calibration_poses(const Rig& rig, const Board& board, int count, std::uint64_t seed,
                                          int laser) {
  const Laser& sheet = rig.lasers.at(laser);
  const Vector2d size_mm = board.max_mm - board.min_mm;
  Random random(seed);
  std::vector<Isometry3d> poses;
  for (int attempt = 0; std::cmp_less(poses.size(), count); ++attempt) {
    if (attempt > 2000 * count) {
      throw UsageError(
          phrase("a board of {:.0f} by {:.0f} mm does not fit in the simulated camera's view "
                 "with the stripe on it; choose a smaller one",
                 size_mm.x(), size_mm.y()));
    }
    // Tilts go round the compass, so that even a few poses have them in every direction.
    const double bearing = 2.4 * static_cast<double>(poses.size()) + random.between(-0.3, 0.3);
    const double tilt_deg = random.between(15, 35);
    const Vector3d ray = sensor_ray(
        rig.camera, Vector2d{random.between(0, rig.camera.width), random.between(0, rig.camera.height)});
    if (!(sheet.normal.dot(ray) > 0)) continue;
    const Vector3d crossing = ray * (sheet.distance_mm / sheet.normal.dot(ray));
    Isometry3d pose = board_pose(board, crossing, tilt_deg * std::cos(bearing), tilt_deg * std::sin(bearing),
                                 random.between(-20, 20));
    pose.translate(
        Vector3d{random.between(-0.2, 0.2) * size_mm.x(), random.between(-0.2, 0.2) * size_mm.y(), 0});
    const Vector3d beam = (crossing - sheet.distance_mm * sheet.normal).normalized();
    if (beam.dot(pose.linear().col(2)) > 0.45 && in_view(rig.camera, board, pose)) poses.push_back(pose);
  }
  return poses;
}

}  // namespace sheetlight::sim

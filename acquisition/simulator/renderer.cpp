#include "acquisition/simulator/renderer.hpp"

#include <algorithm>
#include <cmath>

#include "acquisition/simulator/render/random.hpp"
#include "acquisition/simulator/render/sensor.hpp"
#include "acquisition/simulator/render/shine.hpp"
#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::sim {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector3d;

ImageLayout frame_layout(const Camera& camera, const RenderOptions& options) {
  const SensorRegion& region = options.region;
  const int most_x = (camera.width - region.x_px) / std::max(region.binning_x, 1);
  const int most_y = (camera.height - region.y_px) / std::max(region.binning_y, 1);
  const int width = options.width == 0 ? most_x : options.width;
  const int height = options.height == 0 ? most_y : options.height;
  if (std::min({width, height, region.binning_x, region.binning_y}) < 1 ||
      std::min(region.x_px, region.y_px) < 0 || width > most_x || height > most_y) {
    throw UsageError(
        phrase("a frame of {}x{} at {},{} with binning {}x{} does not lie on the simulated "
               "{}x{} sensor; choose a region inside it",
               width, height, region.x_px, region.y_px, region.binning_x, region.binning_y, camera.width,
               camera.height));
  }
  return ImageLayout::of(width, height, options.format);
}

Isometry3d camera_from_table(const Motion& motion) {
  Isometry3d pose = Isometry3d::Identity();
  const bool turns = motion.type == MotionType::Turntable;
  if (!motion.origin_mm || (!turns && !motion.up)) return pose;
  const Vector3d z = (turns ? motion.direction : *motion.up).normalized();
  const Vector3d y = z.cross(std::abs(z.x()) < 0.7071 ? Vector3d::UnitX() : Vector3d::UnitY()).normalized();
  pose.linear() << y.cross(z), y, z;
  pose.translation() = *motion.origin_mm;
  return pose;
}

}  // namespace

Isometry3d camera_from_scene(const Rig& rig, double position) {
  if (!rig.motion) return Isometry3d::Identity();
  const Vector3d direction = rig.motion->direction.normalized();
  Isometry3d pose = camera_from_table(*rig.motion);
  if (rig.motion->type == MotionType::Linear) {
    pose.translation() += position * direction;
  } else {
    pose.linear() = Eigen::AngleAxisd(to_radians(position), direction).toRotationMatrix() * pose.linear();
  }
  return pose;
}

RenderOptions RenderOptions::noiseless() const {
  RenderOptions quiet = *this;
  quiet.speckle = quiet.read_noise = quiet.shot_noise = 0;
  return quiet;
}

RenderOptions RenderOptions::with_real_optics() const {
  RenderOptions real = *this;
  real.defocus_px = 0.4;
  real.edge_samples = 8;
  real.speckle_grain_px = 2;
  real.sheet_divergence = 0.004;
  return real;
}

struct Renderer::Model {
  Model(const Rig& true_rig, const RenderOptions& settings)
      : rig(true_rig),
        options(settings),
        layout(frame_layout(rig.camera, options)),
        optics(rig.camera, options.region, layout.width, layout.height),
        sensor(options, layout) {
    for (std::size_t i = 0; i < rig.lasers.size(); ++i) {
      const bool placed = i < options.emitters_mm.size();
      sheets.emplace_back(rig.lasers[i], placed ? std::optional(options.emitters_mm[i]) : std::nullopt,
                          optics, options);
    }
  }

  void expose_lit_room(const RenderContext& context, const LaserLight& light, float level, std::uint64_t key,
                       std::uint8_t* data) const {
    // A band of four rows ends on a byte in every packed format, so no two threads write the same one.
    parallel_ranges(layout.height, kCellPx, [&](std::size_t begin, std::size_t end) {
      thread_local std::vector<Shade> band;
      band.resize(static_cast<std::size_t>(layout.width) * kCellPx);
      shade_band(context, static_cast<int>(begin), band);
      const Shade* shade = band.data();
      for (int y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
        for (int x = 0; x < layout.width; ++x, ++shade) {
          sensor.expose(key, x, y, light.at(x, y), {level * shade->grey, shade->tint}, data);
        }
      }
    });
  }

  Rig rig;
  RenderOptions options;
  ImageLayout layout;
  Optics optics;
  Sensor sensor;
  std::vector<Sheet> sheets;
};

Renderer::Renderer(const Rig& rig, const RenderOptions& options)
    : model_(std::make_shared<const Model>(rig, options)) {}

ImageLayout Renderer::layout() const { return model_->layout; }

void Renderer::render(const Scene& scene, const Shot& shot, std::uint8_t* data) const {
  const Model& model = *model_;
  thread_local Tracer tracer;
  thread_local LaserLight light;
  tracer.load(scene, camera_from_scene(model.rig, shot.position));
  light.reset(model.layout.width, model.layout.height);
  const RenderContext context{model.optics, tracer, model.options};
  unsigned lasers = shot.lasers;
  for (const Sheet& sheet : model.sheets) {
    if ((lasers & 1U) != 0) shine(sheet, context, light);
    lasers >>= 1;
  }

  light.blur(model.options.defocus_px);
  light.scale(static_cast<float>(shot.exposure));

  const std::uint64_t key = scramble(scramble(scramble(model.options.seed) + shot.frame) + shot.lasers);
  model.sensor.fill_dark(key, data);
  const double ambient_level = shot.exposure * shot.ambient_level.value_or(model.options.ambient_level);
  if (ambient_level > 0) {
    model.expose_lit_room(context, light, static_cast<float>(ambient_level), key, data);
    return;
  }
  for (const Eigen::Vector2i& pixel : light.lit()) {
    model.sensor.expose(key, pixel.x(), pixel.y(), light.at(pixel.x(), pixel.y()), {}, data);
  }
}

Image Renderer::render(const Scene& scene, const Shot& shot) const {
  Image image(layout());
  render(scene, shot, image.data());
  return image;
}

Image Renderer::render(const Board& board, const Isometry3d& camera_from_board, const Shot& shot) const {
  return render(Scene().add(board.solid).placed(camera_from_scene(model_->rig).inverse() * camera_from_board),
                shot);
}

}  // namespace sheetlight::sim

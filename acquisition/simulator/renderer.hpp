#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "acquisition/simulator/boards.hpp"
#include "acquisition/simulator/scene.hpp"
#include "core/geometry/rig.hpp"
#include "core/image/image.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight::sim {

/// A false copy of the stripe, parallel to it.
struct Reflection {
  int offset_px = 25;  ///< Down the picture, or to the right.
  double gain = 1.3;
  double from = 0.45;  ///< The share of the stripe's length at which it begins, and ends.
  double to = 0.55;
};

/// Light and noise are in levels of an 8-bit picture, whatever the format's depth.
struct RenderOptions {
  PixelFormat format = PixelFormat::Mono8;
  SensorRegion region;
  int width = 0;  ///< Of the frame, in binned pixels; 0 reaches to the sensor's edge.
  int height = 0;

  /// The stripe's peak on a white surface square to the laser. Far above 255 it saturates.
  double laser_level = 170;
  /// The sheet's Gaussian thickness; 0.23 mm is 2 px on the table of the accuracy rig.
  double sheet_sigma_mm = 0.23;
  LaserColour laser_colour = LaserColour::Red;  ///< For colour formats.
  /// Where each laser's light comes from, in the camera frame, which decides its shadows. The default is
  /// the point of its sheet nearest the camera.
  std::vector<Eigen::Vector3d> emitters_mm;
  std::optional<Reflection> reflection;

  /// A white surface that faces the camera, in room light. At 0 only the stripe is traced, which is many
  /// times faster.
  double ambient_level = 0;
  double backdrop_albedo = 0.25;  ///< Of what lies behind the scene.
  double blur_px = 0.6;           ///< The standard deviation with which textures are blurred.

  double speckle = 0.2;      ///< The laser light's contrast.
  double black_level = 6;    ///< Added everywhere; it also stands in for even daylight.
  double read_noise = 1;     ///< A standard deviation.
  double shot_noise = 0.02;  ///< The variance for each level of light.
  double saturation_level = 256;
  std::uint64_t seed = 1;

  /// The standard deviation with which the lens blurs the laser's light, up to 3.
  double defocus_px = 0;
  /// How many rays are spread over the width of a column (or of a row, for a stripe that runs down) that an
  /// edge crosses. With one, which is quicker, an edge jumps from column to column as no camera's does.
  int edge_samples = 1;
  /// The side of the squares of pixels that share one draw of speckle.
  int speckle_grain_px = 1;
  /// What the sheet's sigma gains for each mm from its focus, in quadrature. It is focused as far from the
  /// emitter as the middle of the frame lies. A sheet bends by its laser's `bow`.
  double sheet_divergence = 0;

  /// The same without speckle or sensor noise.
  [[nodiscard]] RenderOptions noiseless() const;
  /// The same with a lens that blurs, pixels that gather over their width, speckle with a grain, and a sheet
  /// that widens.
  [[nodiscard]] RenderOptions with_real_optics() const;
};

/// What differs from one picture to the next.
struct Shot {
  double position = 0;     ///< In mm along the rig's motion, or degrees about it.
  std::int64_t frame = 0;  ///< With the seed, it decides the noise.
  unsigned lasers = 1;     ///< Bit i lights laser i; 0 is a laser-off picture.
  std::optional<double> ambient_level;
  double exposure = 1;  ///< Multiplies the laser's light and the room's.
};

/// Casts rays through a rig with a forward model of its own, which shares no code with triangulation.
/// Equal arguments give equal pictures. Thread safe, and cheap to copy.
class Renderer {
 public:
  /// Takes some milliseconds. Throws UsageError when the frame does not lie on the sensor.
  explicit Renderer(const Rig& rig, const RenderOptions& options = {});

  [[nodiscard]] ImageLayout layout() const;

  [[nodiscard]] Image render(const Scene& scene, const Shot& shot = {}) const;
  /// Fills `layout().size_bytes()` bytes.
  void render(const Scene& scene, const Shot& shot, std::uint8_t* data) const;

  /// A board that lay at `camera_from_board` at position 0, and has moved with the rig since.
  [[nodiscard]] Image render(const Board& board, const Eigen::Isometry3d& camera_from_board,
                             const Shot& shot = {.lasers = 0, .ambient_level = 200}) const;

 private:
  struct Model;
  std::shared_ptr<const Model> model_;
};

/// Where the scene truly is at `position`.
Eigen::Isometry3d camera_from_scene(const Rig& rig, double position = 0);

}  // namespace sheetlight::sim

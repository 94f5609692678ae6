#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/scan/frames/frame.hpp"
#include "core/scan/scan_cloud.hpp"
#include "ui/view/view_types.hpp"

namespace sheetlight::ui {

/// A point as the graphics card holds it: every attribute, so that colouring differently uploads nothing.
struct Vertex {
  std::array<float, 3> position_mm{};
  float intensity = 0;
  float deviation_mm = 0;
  Rgb colour;
  std::uint8_t confidence = 0;
  std::array<std::int8_t, 4> normal{};
};

/// Some tens of thousands of consecutive points, or corners of faces: the unit of culling and uploading.
struct Chunk {
  std::size_t first = 0;
  std::size_t count = 0;
  Eigen::AlignedBox3f bounds_mm;
  bool faces = false;
  bool growing = false;
};

/// In the scattered order, the first few of a chunk's points are an even sample of all of them.
enum class Order { Natural, Scattered };

/// A cloud or a growing scan, divided into chunks for drawing. It copies no points.
class PointLayer {
 public:
  explicit PointLayer(ShownCloud shown);
  explicit PointLayer(std::shared_ptr<const ScanCloud> live);

  /// Takes in points that are not in a chunk yet, until `deadline`. Returns whether there were any.
  bool survey(Clock::time_point deadline);
  [[nodiscard]] bool surveyed() const;

  /// The chunk's vertices from number `first` on.
  void fill(const Chunk& chunk, Order order, std::size_t first, std::span<Vertex> vertices) const;

  /// Never the same for two layers.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }
  [[nodiscard]] const ShownCloud& shown() const { return shown_; }
  [[nodiscard]] bool live() const { return live_ != nullptr; }
  [[nodiscard]] bool has(ColourMode mode) const;
  [[nodiscard]] const std::vector<Chunk>& chunks() const { return chunks_; }
  [[nodiscard]] std::size_t point_count() const { return point_count_; }
  [[nodiscard]] std::size_t corner_count() const { return corner_count_; }
  [[nodiscard]] const Eigen::AlignedBox3f& bounds_mm() const { return bounds_mm_; }
  /// A few thousand points spread over all, from which ranges are judged.
  [[nodiscard]] const std::vector<Vertex>& sample() const { return sample_; }

 private:
  struct Run {
    std::size_t first;
    const ScanPoint* points;
    Eigen::Vector3f origin_mm;
  };

  void survey_cloud();
  void survey_live();
  void extend_sample();
  [[nodiscard]] Vertex cloud_vertex(std::size_t index) const;
  [[nodiscard]] Vertex live_vertex(std::size_t index, std::span<const Run> runs) const;

  std::uint64_t serial_;
  ShownCloud shown_;
  std::shared_ptr<const ScanCloud> live_;
  std::vector<Run> runs_;
  std::size_t next_profile_ = 0;
  std::vector<Chunk> chunks_;
  std::size_t point_count_ = 0;
  std::size_t corner_count_ = 0;
  Eigen::AlignedBox3f bounds_mm_;
  std::vector<Vertex> sample_;
  std::size_t sample_step_ = 1;
};

using Layers = std::vector<std::shared_ptr<PointLayer>>;

}  // namespace sheetlight::ui

#include "ui/view/point_layer.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace sheetlight::ui {
namespace {

constexpr std::size_t kChunkPoints = 65'536;
constexpr std::size_t kChunkCorners = 65'535;
constexpr std::size_t kSampleSize = 4096;

std::uint64_t next_serial() {
  static std::uint64_t last = 0;
  return ++last;
}

/// Visits each number below `count` once, so that those visited so far always lie one in each of equal
/// stretches, at a random place in it (Owen's scrambling of van der Corput's sequence). Any fixed step would
/// beat against the length of a scan's profiles, and show as moire.
class ScatteredOrder {
 public:
  explicit ScatteredOrder(std::size_t count)
      : count_(count), bits_(static_cast<int>(std::bit_width(count))) {}

  std::size_t next() {
    while (true) {
      // With an even factor, each bit changes only by those below it. Then the bits are reversed.
      std::uint32_t x = visited_++;
      for (const std::uint32_t even : {0x9E3779BAU, 0x85EBCA6CU, 0xC2B2AE36U})
        x = (x ^ x * even) + 0x7F4A7C15U;
      x = __builtin_bswap32(x);
      x = (x & 0x0F0F0F0FU) << 4 | (x >> 4 & 0x0F0F0F0FU);
      x = (x & 0x33333333U) << 2 | (x >> 2 & 0x33333333U);
      x = (x & 0x55555555U) << 1 | (x >> 1 & 0x55555555U);
      if (const std::size_t number = std::uint64_t{x} >> (32 - bits_); number < count_) return number;
    }
  }

 private:
  std::size_t count_;
  int bits_;
  std::uint32_t visited_ = 0;
};

}  // namespace

PointLayer::PointLayer(ShownCloud shown) : serial_(next_serial()), shown_(std::move(shown)) {}

PointLayer::PointLayer(std::shared_ptr<const ScanCloud> live)
    : serial_(next_serial()), live_(std::move(live)) {}

bool PointLayer::surveyed() const {
  if (live_) return next_profile_ >= live_->profile_count();
  return point_count_ == shown_.cloud->size() && corner_count_ == 3 * shown_.cloud->faces.size();
}

bool PointLayer::survey(Clock::time_point deadline) {
  if (surveyed()) return false;
  do {
    if (live_) {
      survey_live();
    } else {
      survey_cloud();
    }
    extend_sample();
  } while (!surveyed() && Clock::now() < deadline);
  return true;
}

void PointLayer::survey_cloud() {
  const PointCloud& cloud = *shown_.cloud;
  Chunk chunk{.faces = point_count_ == cloud.size()};
  std::size_t& done = chunk.faces ? corner_count_ : point_count_;
  chunk.first = done;
  chunk.count = chunk.faces ? std::min(kChunkCorners, 3 * cloud.faces.size() - done)
                            : std::min(kChunkPoints, cloud.size() - done);
  done += chunk.count;
  for (std::size_t i = chunk.first; i < done; ++i) {
    chunk.bounds_mm.extend(cloud.place_mm(chunk.faces ? cloud.faces[i / 3][i % 3] : i).cast<float>());
  }
  bounds_mm_.extend(chunk.bounds_mm);
  chunks_.push_back(chunk);
}

void PointLayer::survey_live() {
  constexpr std::size_t kProfilesAtOnce = 64;
  const auto take = [this](const Profile& profile) {
    const std::span<const ScanPoint> points = profile.points;
    if (chunks_.empty() || !chunks_.back().growing)
      chunks_.push_back({.first = point_count_, .growing = true});
    Chunk& chunk = chunks_.back();
    for (const ScanPoint& point : points) chunk.bounds_mm.extend(profile.place_mm(point).cast<float>());
    runs_.push_back({point_count_, points.data(), profile.origin_mm.cast<float>()});
    point_count_ += points.size();
    chunk.count += points.size();
    chunk.growing = chunk.count < kChunkPoints;
    bounds_mm_.extend(chunk.bounds_mm);
  };
  next_profile_ = live_->visit(next_profile_, take, kProfilesAtOnce);
}

void PointLayer::extend_sample() {
  while (sample_.size() * sample_step_ < point_count_) {
    // The jitter keeps the sample from falling on the same column of every profile.
    const std::size_t start = sample_.size() * sample_step_;
    const std::size_t index =
        std::min(start + (sample_.size() * 2654435761U >> 8) % sample_step_, point_count_ - 1);
    sample_.push_back(live_ ? live_vertex(index, runs_) : cloud_vertex(index));
    if (sample_.size() < 2 * kSampleSize) continue;
    for (std::size_t i = 0; i < kSampleSize; ++i) sample_[i] = sample_[2 * i + (i & 1)];
    sample_.resize(kSampleSize);
    sample_step_ *= 2;
  }
}

Vertex PointLayer::cloud_vertex(std::size_t index) const {
  const PointCloud& cloud = *shown_.cloud;
  const Eigen::Vector3f point = cloud.place_mm(index).cast<float>();
  Vertex vertex{.position_mm = {point.x(), point.y(), point.z()}};
  if (!cloud.intensity.empty()) vertex.intensity = cloud.intensity[index];
  if (!cloud.deviation_mm.empty()) vertex.deviation_mm = cloud.deviation_mm[index];
  if (!cloud.colours.empty()) vertex.colour = cloud.colours[index];
  if (!cloud.confidence.empty() && cloud.confidence[index] > 0) {
    vertex.confidence = static_cast<std::uint8_t>(std::min(cloud.confidence[index], 1.0F) * 255);
  }
  if (!cloud.faces.empty() && !cloud.normals.empty() && cloud.normals[index].allFinite()) {
    for (int axis = 0; axis < 3; ++axis) {
      vertex.normal[axis] =
          static_cast<std::int8_t>(std::clamp(cloud.normals[index][axis], -1.0F, 1.0F) * 127);
    }
  }
  return vertex;
}

Vertex PointLayer::live_vertex(std::size_t index, std::span<const Run> runs) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs, index, {}, &Run::first));
  const ScanPoint& point = run.points[index - run.first];
  const Eigen::Vector3f place_mm = run.origin_mm + Eigen::Vector3f(point.x_mm, point.y_mm, point.z_mm);
  return {.position_mm = {place_mm.x(), place_mm.y(), place_mm.z()},
          .intensity = static_cast<float>(point.intensity),
          .colour = point.colour,
          .confidence = point.confidence};
}

void PointLayer::fill(const Chunk& chunk, Order order, std::size_t first, std::span<Vertex> vertices) const {
  const std::span<const Run> runs(
      std::ranges::lower_bound(runs_, chunk.first, {}, &Run::first),
      std::ranges::lower_bound(runs_, chunk.first + chunk.count, {}, &Run::first));
  ScatteredOrder scattered(chunk.count);
  for (std::size_t i = 0; order == Order::Scattered && i < first; ++i) scattered.next();
  for (Vertex& vertex : vertices) {
    const std::size_t index = chunk.first + (order == Order::Scattered ? scattered.next() : first++);
    if (live_) {
      vertex = live_vertex(index, runs);
    } else {
      vertex = cloud_vertex(chunk.faces ? shown_.cloud->faces[index / 3][index % 3] : index);
    }
  }
}

bool PointLayer::has(ColourMode mode) const {
  if (!live_) return has_values(*shown_.cloud, mode);
  return mode == ColourMode::Texture ? live_->coloured() : mode != ColourMode::Deviation;
}

}  // namespace sheetlight::ui

#pragma once

#include <span>
#include <vector>

#include "gpu/vision/device_pictures.hpp"
#include "gpu/vision/tuning.hpp"

/// The host's side of the circle and ORB kernels. Each owns its buffers, and returns with `stream` idle.
namespace sheetlight::gpu {

class CircleFinder {
 public:
  FoundCircles find(const ImageView& picture, const CircleOptions& options, const VisionTuning& tuning,
                    const Stream& stream);

 private:
  CircleWork prepare(const vision::CirclePlan& plan, const Stream& stream);

  DevicePyramid pyramid_;
  DeviceBuffer<std::uint32_t> counters_and_cells_;
  DeviceBuffer<vision::Candidate> candidates_;
  DeviceBuffer<vision::Vector2> directions_;
  DeviceBuffer<Circle> fitted_;
  PinnedBuffer<Circle> distinct_;
  PinnedBuffer<unsigned> count_;
  unsigned circle_room_ = 4096;
};

class FeatureFinder {
 public:
  Features find(const ImageView& picture, const FeatureOptions& options, const VisionTuning& tuning,
                const Stream& stream);

 private:
  FeatureWork prepare(const vision::FeaturePlan& plan, const Stream& stream);

  DevicePyramid pyramid_;
  DeviceBuffer<vision::CornerKey> corners_;
  DeviceBuffer<int> corner_counts_;
  DeviceBuffer<Shortlist> shortlists_;
  DeviceBuffer<vision::CornerKey> shortlisted_;
  DeviceBuffer<vision::PointPair> pattern_;
  /// The totals, the descriptors and the keypoints, so that they come back in one copy.
  DeviceBuffer<std::uint8_t> result_;
  PinnedBuffer<std::uint8_t> host_result_;
};

class Matcher {
 public:
  std::vector<Match> match(std::span<const Descriptor> first, std::span<const Descriptor> second,
                           const VisionTuning& tuning, const Stream& stream);

 private:
  PinnedBuffer<Descriptor> host_descriptors_;
  DeviceBuffer<Descriptor> descriptors_;
  PinnedBuffer<std::uint32_t> host_keys_;
};

}  // namespace sheetlight::gpu

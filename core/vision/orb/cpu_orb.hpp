#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/vision/orb/corners.hpp"
#include "core/vision/pixels/grey.hpp"

namespace sheetlight::vision {

class CpuFeatureFinder {
 public:
  Features find(const ImageView& picture, const FeatureOptions& options);

 private:
  std::array<GreyBuffer, FeatureOptions::kMostLevels> levels_;
};

std::vector<Match> match_on_cpu(std::span<const Descriptor> first, std::span<const Descriptor> second);

}  // namespace sheetlight::vision

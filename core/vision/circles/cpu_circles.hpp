#pragma once

#include <array>
#include <vector>

#include "core/vision/circle.hpp"
#include "core/vision/circles/votes.hpp"
#include "core/vision/pixels/grey.hpp"

namespace sheetlight::vision {

/// Works in strips of rows, so that each strip's votes stay in a core's cache.
class CpuCircleFinder {
 public:
  FoundCircles find(const ImageView& picture, const CircleOptions& options);

 private:
  struct Strip {
    int band = 0;
    int first_cell_y = 0;
    std::vector<Edge> edges;
    std::vector<Circle> circles;
  };

  void build_pyramid(const ImageView& picture, CirclePlan& plan);
  void search_strip(const CirclePlan& plan, std::size_t index);

  std::array<GreyBuffer, kMostBands> levels_;
  std::vector<Strip> strips_;
};

}  // namespace sheetlight::vision

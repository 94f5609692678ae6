#pragma once

#include <cstdint>

/// What the library and the solver program say to each other, on the solver's standard input and on
/// descriptor kAnswerDescriptor. Numbers are in the machine's own order.
namespace sheetlight::poisson_solver {

inline constexpr const char* kProgramName = "sheetlight-poisson";
inline constexpr int kAnswerDescriptor = 3;

/// The points follow, then their normals, as three floats each.
struct Request {
  std::uint64_t points = 0;
  std::uint32_t depth = 0;  ///< Of the octree.
  float scale = 0;          ///< The octree's side over the points' extent.
};

/// The points follow as three floats each, then the faces as three 32-bit indices each.
struct Answer {
  std::uint64_t points = 0;
  std::uint64_t faces = 0;
};

}  // namespace sheetlight::poisson_solver

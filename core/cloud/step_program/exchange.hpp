#pragma once

#include <array>
#include <cstdint>

/// What the program that reads STEP answers (core/base/helper_program.hpp). Its request is the file itself.
/// Lengths are in mm.
namespace sheetlight::step_program {

inline constexpr const char* kProgramName = "sheetlight-step";

enum class Status : std::uint32_t { Read, Damaged, NoSurfaces };

using Triple = std::array<double, 3>;

/// The corners follow as Triples, then the triangles as three 32-bit indices each, then the RoundFaces.
struct Answer {
  Status status = Status::Damaged;
  std::uint32_t lost_faces = 0;  ///< In the file, but not in the mesh.
  std::uint64_t corners = 0;
  std::uint64_t triangles = 0;
  std::uint64_t round_faces = 0;
};

/// A face that lies on a cylinder or a sphere.
struct RoundFace {
  std::uint32_t is_sphere = 0;
  std::uint32_t is_hollow = 0;
  double radius = 0;
  Triple from{};  ///< On the axis, at each end of the face. Both are a sphere's centre.
  Triple to{};
};

}  // namespace sheetlight::step_program

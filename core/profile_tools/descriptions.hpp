#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/binding.hpp"
#include "core/profile_tools/reading.hpp"

/// Each profile tool is described once. Its command, its type in a plan and its button follow from that.
namespace sheetlight {

struct ProfileQuantity {
  ProfileValue value;
  std::string_view key;  ///< Ends in its unit.
  Words label;
  bool is_error = false;  ///< It should be small, and not near a nominal.
};

struct ProfileShapeInfo {
  ProfileShape shape;
  std::string_view name;
  Words label;
  Words summary;
  std::vector<ProfileQuantity> quantities;  ///< The main one first.

  /// Null when it has none under that key.
  [[nodiscard]] const ProfileQuantity* find(std::string_view key) const;
};

/// In the order of the enumeration.
std::span<const ProfileShapeInfo> profile_shapes_described();
const ProfileShapeInfo& described(ProfileShape shape);

namespace setting {
inline constexpr Setting kProfileRange{
    .name = "range",
    .label = Words("Range"),
    .help = Words("Use only this part of each profile. With an anchor it counts from the anchor's x"),
    .unit = "mm",
    .shape = "X0:X1",
    .unset = Words("All"),
    .stored_as = "range_mm"};
inline constexpr Setting kMasterProfile{
    .name = "master",
    .label = Words("Master"),
    .help = Words("A table headed x,z, or a cloud whose middle section serves"),
    .shape = "FILE"};
inline constexpr Setting kAlong{.name = "along",
                                .label = Words("Along"),
                                .help = Words("The direction in which a cloud's sections follow each other"),
                                .shape = "X,Y,Z",
                                .decimals = 4,
                                .unset = Words("The travel")};
}  // namespace setting

/// Those that bear on the tool's shape, which must be set. The master is a file, and is bound by each front.
Bindings bind_settings(ProfileTool& tool);
Bindings bind_settings(Sectioning& sectioning);

}  // namespace sheetlight

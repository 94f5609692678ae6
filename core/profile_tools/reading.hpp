#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "core/base/phrase.hpp"
#include "core/profile_tools/tool.hpp"

namespace sheetlight {

/// Every number that some tool gives. descriptions.hpp has their keys, and says which tool gives which.
enum class ProfileValue {
  X,
  Z,
  OffsetX,
  OffsetZ,
  Radius,
  Diameter,
  Angle,
  Supplement,
  Length,
  Height,
  Width,
  Depth,
  Gap,
  Flush,
  Undercut,
  Area,
  Above,
  Below,
  Deviation,
  Form,
  Rms,
  Missing
};
inline constexpr std::size_t kProfileValueCount = static_cast<std::size_t>(ProfileValue::Missing) + 1;

/// What one tool found in one profile.
class ProfileReading {
 public:
  ProfileReading() { values_.fill(std::numeric_limits<double>::quiet_NaN()); }

  Words failure;             ///< Why the shape was not found; empty when it was.
  std::uint32_t points = 0;  ///< In the tool's range.
  std::uint32_t strays = 0;  ///< Those of them that lay alone, and were left out.
  float edge_doubt_mm = 0;   ///< The standard uncertainty of an edge that lies between two of its points.

  [[nodiscard]] bool valid() const { return failure.empty(); }
  /// Nothing for a value that the tool does not give or, like a shadowed groove's depth, did not see.
  [[nodiscard]] std::optional<double> operator[](ProfileValue value) const {
    const double number = values_[static_cast<std::size_t>(value)];
    return valid() && std::isfinite(number) ? std::optional(number) : std::nullopt;
  }
  void set(ProfileValue value, double number) { values_[static_cast<std::size_t>(value)] = number; }

 private:
  std::array<double, kProfileValueCount> values_{};
};

/// What shows a reading on its profile.
struct ProfileSketch {
  std::optional<ProfileRange> range_mm;  ///< Where the anchor put it.
  std::vector<std::vector<ProfilePoint>> lines;
};

}  // namespace sheetlight

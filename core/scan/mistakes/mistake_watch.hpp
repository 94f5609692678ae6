#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/scan/mistakes/scan_sketch.hpp"
#include "core/scan/profile.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

/// Names the usual mistakes of a scan's set-up once it has ended (docs/scanning.md). It keeps a coarse sketch
/// of each laser's profiles, so its memory and the time of warnings() do not grow with the scan. One thread
/// uses it.
class MistakeWatch {
 public:
  /// The rig must outlive it.
  explicit MistakeWatch(const Rig& rig) : rig_(rig) {}

  /// Before each source's profiles.
  void begin_pass(const ScanOptions& options);
  /// Empty profiles too.
  void add(const Profile& profile);

  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  /// One laser in one pass.
  struct Run {
    ScanSketch sketch;
    std::int64_t profiles = 0;
    std::int64_t lit_profiles = 0;
    std::int64_t dark_at_end = 0;
    std::uint64_t last_lit_frame = 0;
    double lit_points = 0;
    /// The points of the last lit profiles, the latest first.
    std::array<std::size_t, 2> last_counts{};
  };

  void warn_of_dark_lasers(std::vector<std::string>& warnings) const;

  const Rig& rig_;
  std::vector<Run> runs_;
  std::size_t first_of_pass_ = 0;
  bool rides_stage_ = false;
};

}  // namespace sheetlight

#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "jobs/line/cutting/cut_part.hpp"
#include "jobs/line/cutting/part_rules.hpp"

namespace sheetlight {

/// No part keeps more points, about 200 MB of them, so a line's memory is bounded whatever passes.
inline constexpr std::size_t kMostPartPoints = 10'000'000;

/// What a scan says beside its profiles.
struct ProfileNotes {
  bool after_loss = false;  ///< Frames were lost since the profile before.
  int lines = 0;            ///< Of its frame; 0 when that is not known.
};

/// A sink for profiles that hands on parts, in the order in which they leave the sheet. One thread uses it.
class PartCutter {
 public:
  using Sink = std::function<void(CutPart)>;

  virtual ~PartCutter() = default;

  virtual void add(const Profile& profile, const ProfileNotes& notes) = 0;
  /// Hands on what is left at the scan's end. `whole` is false when the scan failed or was cut short.
  virtual void finish(bool whole) = 0;

  /// The farthest that the belt has run. Profiles that do not pass it show nothing new, and are left out.
  [[nodiscard]] virtual double travel_mm() const = 0;
  [[nodiscard]] virtual std::int64_t specks() const { return 0; }
};

struct CutterSetup {
  Rig rig;
  int laser = 0;
  /// -1 when positions are expected to fall. A belt that plainly runs the other way corrects it.
  double direction = 1;
  PartRules rules;
  /// The least length of a part, when something other than the rules tells it.
  std::optional<double> part_length_mm;
};

/// Throws as BeltFrame does, unless parts last from start to stop.
std::unique_ptr<PartCutter> make_part_cutter(const CutterSetup& setup, PartCutter::Sink sink);

}  // namespace sheetlight

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include <Eigen/Geometry>

#include "jobs/line/cutting/part_rules.hpp"

namespace sheetlight {

/// Finds where something hides a belt that is otherwise seen, and gives no points itself: a part that is too
/// dark, or too tall for the view. Places are across the belt and along its travel.
class BeltHoles {
 public:
  /// Whether something that stands lies between two places across the belt. A hole beside it is its shadow.
  using StandsBetween = std::function<bool(double from_mm, double to_mm)>;

  explicit BeltHoles(const PartRules& rules);

  /// Notes one point of the next profile.
  void see(double across_mm, bool is_belt);
  /// Ends that profile.
  void advance(double travel_mm, double step_mm, const StandsBetween& stands_between);
  /// A hole of a part's size that ended before `before_mm`, or that is longer than any part.
  std::optional<Eigen::AlignedBox2d> take(double before_mm);
  /// What was seen so far was not the belt.
  void forget();

 private:
  struct Lane {
    bool seen = false;  ///< In this profile, as is the next.
    bool belt = false;
    double belt_for_mm = 0;  ///< Without a break, until it is trusted.
  };
  struct Hole {
    Eigen::AlignedBox2d box_mm;
    double area_mm2 = 0;
    bool shadow = false;
  };

  void add_hidden(Hole run);

  PartRules rules_;
  double lane_mm_;
  double travel_mm_ = 0;
  std::map<std::int64_t, Lane> lanes_;
  std::optional<std::pair<std::int64_t, bool>> last_seen_;
  std::vector<Hole> holes_;
};

}  // namespace sheetlight

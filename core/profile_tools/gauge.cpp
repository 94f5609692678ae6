#include "core/profile_tools/gauge.hpp"

#include <utility>

#include "core/profile_tools/shapes/shapes.hpp"

namespace sheetlight {

struct ProfileGauge::Room {
  explicit Room(std::size_t most_points) : whole(most_points), ranged(most_points) {}

  ProfileReading run(ProfileShape shape, const std::optional<ProfileRange>& range_mm, const ProfileTool& tool,
                     ProfileSketch* sketch) {
    using namespace profile_shapes;
    if (range_mm) {
      ranged.trace(points, range_mm, reaches_mm);
    } else if (!std::exchange(whole_traced, true)) {
      whole.trace(points, {}, reaches_mm);
    }
    Outline& outline = range_mm ? ranged : whole;
    ProfileReading reading;
    reading.strays = static_cast<std::uint32_t>(outline.strays());
    reading.points = static_cast<std::uint32_t>(outline.size()) + reading.strays;
    if (outline.size() < (shape == ProfileShape::Position ? 1 : kFewestFacePoints)) {
      reading.failure =
          range_mm ? Words("there are too few points in its range") : Words("there are too few points");
      return reading;
    }
    // Light places an edge within its point; without it, the edge lies anywhere between two.
    constexpr double kLitDoubt = 0.1;
    constexpr double kUnlitDoubt = 0.289;
    reading.edge_doubt_mm =
        static_cast<float>(outline.spacing() * (outline.intensity(0) > 0 ? kLitDoubt : kUnlitDoubt));
    constexpr std::array kFinders{find_position, find_line, find_angle, find_step, find_circle,
                                  find_groove,   find_gap,  find_bead,  find_area, find_deviation};
    reading.failure =
        kFinders.at(static_cast<std::size_t>(shape))({outline, tool, range_mm, reading, sketch});
    return reading;
  }

  std::span<const ProfilePoint> points;
  std::span<const float> reaches_mm;
  profile_shapes::Outline whole;
  profile_shapes::Outline ranged;
  bool whole_traced = false;
};

ProfileGauge::ProfileGauge(std::size_t most_points) : room_(std::make_unique<Room>(most_points)) {}

ProfileGauge::~ProfileGauge() = default;

void ProfileGauge::take(std::span<const ProfilePoint> points, std::span<const float> reaches_mm) {
  room_->reaches_mm = reaches_mm;
  room_->points = points;
  room_->whole_traced = false;
}

ProfileReading ProfileGauge::measure(const ProfileTool& tool, ProfileSketch* sketch) {
  using enum ProfileValue;
  if (sketch != nullptr) *sketch = {};
  std::optional<ProfileRange> range_mm = tool.range_mm;
  ProfileReading anchor;
  if (tool.anchor) {
    anchor = room_->run(*tool.anchor, tool.anchor_range_mm, tool, nullptr);
    if (!anchor[X]) {
      anchor.failure = Words("its anchor was not found");
      return anchor;
    }
    if (range_mm) range_mm = {(*range_mm)[0] + *anchor[X], (*range_mm)[1] + *anchor[X]};
  }
  if (sketch != nullptr) sketch->range_mm = range_mm;
  ProfileReading reading = room_->run(tool.shape, range_mm, tool, sketch);
  if (tool.anchor && reading[X]) {
    reading.set(OffsetX, *reading[X] - *anchor[X]);
    reading.set(OffsetZ, reading[Z].value_or(NAN) - anchor[Z].value_or(NAN));
  }
  return reading;
}

}  // namespace sheetlight

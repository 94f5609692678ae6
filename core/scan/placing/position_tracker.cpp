#include "core/scan/placing/position_tracker.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {

double PositionTracker::position_of(const FrameInfo& frame, const std::string& source_name) {
  if (frame.position && !positioning_.overrides_source) return positioning_.start_at + *frame.position;
  if (positioning_.by == Positioning::By::Index)
    return positioning_.start_at + positioning_.travel * static_cast<double>(frame.index);

  const bool by_clock = positioning_.by == Positioning::By::Clock;
  const std::optional<std::int64_t> reading = by_clock ? frame.time_ns : frame.encoder_count;
  if (!reading) {
    if (by_clock) {
      throw InputError(phrase("{} has no clock, so a speed cannot place its frames", source_name),
                       remedy("give {}", setting::kStep));
    }
    throw InputError(
        phrase("{} sends no encoder count, so a travel per count cannot place its frames", source_name),
        remedy("name its encoder chunk, or give {}", setting::kStep));
  }
  if (!first_reading_) first_reading_ = reading;
  // A clock that counts nanoseconds since 1970 has more digits than a double.
  const auto since_first =
      static_cast<double>(static_cast<long double>(*reading) - static_cast<long double>(*first_reading_));
  return positioning_.start_at + positioning_.travel * since_first * (by_clock ? 1e-9 : 1.0);
}

}  // namespace sheetlight

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "core/image/image_view.hpp"

namespace sheetlight {

struct ProfileOptions;

using Clock = std::chrono::steady_clock;

/// Takes back what it lent. give_back() is called from any thread.
class Lender {
 public:
  virtual ~Lender() = default;
  virtual void give_back(std::size_t slot) noexcept = 0;
};

/// Keeps a buffer, and its lender, alive until it is destroyed.
class Lease {
 public:
  Lease() = default;
  Lease(std::shared_ptr<Lender> lender, std::size_t slot) : lender_(std::move(lender)), slot_(slot) {}
  Lease(Lease&&) noexcept = default;
  Lease& operator=(Lease&& other) noexcept {
    Lease old(std::move(other));
    std::swap(lender_, old.lender_);
    std::swap(slot_, old.slot_);
    return *this;
  }
  ~Lease() {
    if (lender_) lender_->give_back(slot_);
  }

 private:
  std::shared_ptr<Lender> lender_;
  std::size_t slot_ = 0;
};

enum class Lighting : std::uint8_t {
  Laser,
  /// The same exposure with the lasers off: subtracted from the frames that follow, and their colour.
  LaserOff,
  /// Only the colour of the frames that follow. It is not counted among the frames.
  Texture,
};

struct FrameInfo {
  /// Counts from 0 at the start, lost frames included. It never falls; frames taken at one stop of a
  /// stage may share it.
  std::int64_t index = 0;
  std::optional<std::int64_t> time_ns;        ///< By the camera's own clock.
  std::optional<std::int64_t> encoder_count;  ///< With wrap-around undone.
  /// In mm or degrees from frame 0, when a stage or visual tracking knows it. It overrides the scan's
  /// own positioning; NaN means that it is unknown, and leaves a gap.
  std::optional<double> position;
  std::optional<int> laser;  ///< Set by a source that switches lasers; otherwise the scan's own.
  Lighting lighting = Lighting::Laser;
  SensorRegion region;
  Clock::time_point arrival;  ///< When the pixels were in host memory, for latency.
  std::optional<double> exposure_us;
  /// In a replay: the options that were in force for this frame, when the user changed them during the scan.
  std::shared_ptr<const ProfileOptions> changed_options;
};

/// One picture on its way through the scanner. The pixels live as long as the lease.
struct Frame {
  ImageView image;
  FrameInfo info;
  Lease lease;
  /// The pixels lie in memory from the allocator that the source was started with. Other memory is
  /// copied to a staging buffer before an upload.
  bool from_allocator = false;
};

struct FrameLosses {
  std::int64_t damaged = 0;  ///< Arrived incomplete.
  std::int64_t dropped = 0;  ///< Arrived whole, but the program had no room.
  std::int64_t missing = 0;  ///< Never arrived.

  [[nodiscard]] std::int64_t total() const { return damaged + dropped + missing; }
  FrameLosses& operator+=(const FrameLosses& more) {
    damaged += more.damaged;
    dropped += more.dropped;
    missing += more.missing;
    return *this;
  }
  bool operator==(const FrameLosses&) const = default;
};

}  // namespace sheetlight

#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/profile/profile_job.hpp"
#include "core/scan/scanner.hpp"
#include "tests/stripes/synthetic_stripe.hpp"

namespace sheetlight::bench {

enum class BankScene {
  Waves,       ///< Each picture has a wave of its own.
  Reflection,  ///< The same, with a brighter reflection below a tenth of each.
  Extrusion,   ///< One wave throughout, whose spots can be followed from frame to frame.
};

/// Speckled stripes side by side in more memory than any cache holds.
class FrameBank {
 public:
  FrameBank(FrameAllocator& allocator, const ImageLayout& layout, StripeDirection direction,
            BankScene scene = BankScene::Waves);

  [[nodiscard]] std::size_t count() const { return pool_.count(); }
  [[nodiscard]] std::size_t frame_bytes() const { return pool_.buffer_bytes(); }
  [[nodiscard]] ImageView frame(std::size_t index) const { return {job.layout, pool_.data(index % count())}; }
  /// Such as "1280x200 Mono8 across".
  [[nodiscard]] std::string name() const;

  /// Fails the run unless these are the points of frame `index`, with the part at rest.
  void check(std::size_t index, std::span<const ScanPoint> points) const;
  /// The same for a scan with `moving_rig`, in any mode.
  void check(const Profile& profile, const Rig& moving_rig) const;

  Rig rig;
  ProfileJob job;
  FrameTask task;

 private:
  [[nodiscard]] double miss_px(std::size_t index, const Camera& camera, const Eigen::Vector3d& point_mm,
                               int line) const;

  BankScene scene_;
  FramePool pool_;
  std::vector<test::StripePicture> pictures_;
};

/// Frames a second through a Scanner, from the bank to points in host memory, once it is under way. `setup`
/// has one pass, without a source, and its sink gets a few of the profiles.
double scanner_rate(ScanSetup setup, const FrameBank& bank, std::size_t frames, bool from_allocator = true);

/// The same with the bank's own rig and the part at rest.
double scanner_rate(const std::shared_ptr<Backend>& backend, const FrameBank& bank, std::size_t frames,
                    bool from_allocator);

}  // namespace sheetlight::bench

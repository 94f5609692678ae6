#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/profile/profile_job.hpp"
#include "core/scan/scanner.hpp"
#include "tests/stripes/synthetic_stripe.hpp"

namespace sheetlight::bench {

/// Speckled stripes side by side in more memory than any cache holds.
class FrameBank {
 public:
  FrameBank(FrameAllocator& allocator, const ImageLayout& layout, StripeDirection direction);

  [[nodiscard]] std::size_t count() const { return pool_.count(); }
  [[nodiscard]] std::size_t frame_bytes() const { return pool_.buffer_bytes(); }
  [[nodiscard]] ImageView frame(std::size_t index) const { return {job.layout, pool_.data(index % count())}; }
  /// Such as "1280x200 Mono8 across".
  [[nodiscard]] std::string name() const;

  /// Fails the run unless these are the points of frame `index`, with the part at rest.
  void check(std::size_t index, std::span<const ScanPoint> points) const;

  Rig rig;
  ProfileJob job;
  FrameTask task;

 private:
  FramePool pool_;
  std::vector<test::StripePicture> pictures_;
};

/// Frames a second through a Scanner, from the bank to points in host memory, once it is under way.
double scanner_rate(const std::shared_ptr<Backend>& backend, const FrameBank& bank, std::size_t frames,
                    bool from_allocator, std::shared_ptr<ScanCloud> cloud = nullptr);

}  // namespace sheetlight::bench

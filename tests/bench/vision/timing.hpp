#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>

#include <fmt/core.h>
#include <opencv2/core.hpp>

#include "core/image/image.hpp"
#include "tests/bench/bench.hpp"

#ifdef SHEETLIGHT_HAS_CUDA
#include "gpu/runtime/resources.hpp"
#include "gpu/vision/tuning.hpp"
#endif

namespace sheetlight::bench {

inline double median_ms(int repeats, const std::function<void()>& call) {
  return 1000 * median_seconds(repeats, call);
}

inline cv::Mat as_mat(Image& picture) { return {picture.height(), picture.width(), CV_8U, picture.data()}; }

inline Row beside_opencv(std::string work, double ms, double opencv_ms,
                         std::optional<double> target_ms = {}) {
  Row row{std::move(work), ms, "ms", fmt::format("OpenCV, {:.3g} ms", opencv_ms), opencv_ms / ms};
  if (target_ms) {
    row.target = fmt::format("<= {} ms", *target_ms);
    row.met = ms <= *target_ms;
  }
  return row;
}

/// Whether the CUDA rows can be measured; the session is told when not.
inline bool has_gpu(Session& session) {
#ifdef SHEETLIGHT_HAS_CUDA
  const std::string reason = gpu::unusable_reason();
#else
  const std::string reason = "this build has no CUDA";
#endif
  if (!reason.empty()) session.skip("the CUDA rows: " + reason);
  return reason.empty();
}

#ifdef SHEETLIGHT_HAS_CUDA
class PinnedPicture {
 public:
  explicit PinnedPicture(const Image& picture) : layout_(picture.layout()), bytes_(picture.bytes().size()) {
    std::ranges::copy(picture.bytes(), bytes_.data());
  }
  [[nodiscard]] ImageView view() const { return {layout_, bytes_.data()}; }
  [[nodiscard]] std::uint8_t* data() const { return bytes_.data(); }

 private:
  ImageLayout layout_;
  gpu::PinnedBuffer<std::uint8_t> bytes_;
};
#endif

}  // namespace sheetlight::bench

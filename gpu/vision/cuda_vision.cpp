#include "gpu/vision/cuda_vision.hpp"

#include <algorithm>
#include <bit>

#include "core/vision/checks.hpp"
#include "gpu/vision/cuda_statistics.hpp"
#include "gpu/vision/finders.hpp"

namespace sheetlight::gpu {
namespace {

/// A colour picture behind a texture object, whose hardware does the interpolation.
class Texture {
 public:
  Texture() = default;
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() { release(); }

  /// From a picture on the device; one without pixels leaves no texture.
  void load(const ImageView& picture, const Stream& stream) {
    if (picture.width != width_ || picture.height != height_) resize(picture.width, picture.height);
    if (object_ != 0) launch_texels(picture, texels_.data(), pitch_texels_, stream);
  }

  void sample(std::span<const PixelPosition> positions, std::span<Rgb> colours, const Stream& stream) {
    if (object_ == 0 || positions.empty()) {
      std::ranges::fill(colours, Rgb{});
      return;
    }
    positions_.reserve(std::bit_ceil(positions.size()));
    samples_.reserve(std::bit_ceil(positions.size()));
    std::ranges::transform(positions, positions_.data(), [](PixelPosition position) {
      return vision::Vector2{position.x_px, position.y_px};
    });
    launch_sampling(object_, width_, height_, positions_.data(), positions.size(), samples_.data(), stream);
    stream.synchronize();
    std::transform(samples_.data(), samples_.data() + colours.size(), colours.begin(),
                   [](std::uint32_t texel) {
                     return Rgb{static_cast<std::uint8_t>(texel), static_cast<std::uint8_t>(texel >> 8),
                                static_cast<std::uint8_t>(texel >> 16)};
                   });
  }

 private:
  void release() noexcept {
    if (object_ != 0) cudaDestroyTextureObject(object_);
    object_ = 0;
    width_ = height_ = 0;
  }

  void resize(int width, int height) {
    release();
    if (width == 0 || height == 0) return;
    const auto alignment =
        static_cast<int>(device_properties().texturePitchAlignment / sizeof(std::uint32_t));
    pitch_texels_ = vision::divide_up(width, alignment) * alignment;
    texels_.reserve(static_cast<std::size_t>(pitch_texels_) * static_cast<std::size_t>(height));
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {texels_.data(),
                            {8, 8, 8, 8, cudaChannelFormatKindUnsigned},
                            static_cast<std::size_t>(width),
                            static_cast<std::size_t>(height),
                            static_cast<std::size_t>(pitch_texels_) * sizeof(std::uint32_t)};
    cudaTextureDesc reading{};
    reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
    reading.filterMode = cudaFilterModeLinear;
    reading.readMode = cudaReadModeNormalizedFloat;
    check(cudaCreateTextureObject(&object_, &resource, &reading, nullptr), "making a texture");
    width_ = width;
    height_ = height;
  }

  cudaTextureObject_t object_ = 0;
  int width_ = 0;
  int height_ = 0;
  int pitch_texels_ = 0;
  DeviceBuffer<std::uint32_t> texels_;
  PinnedBuffer<vision::Vector2> positions_;
  PinnedBuffer<std::uint32_t> samples_;
};

class CudaVision final : public Vision {
 public:
  explicit CudaVision(const VisionTuning& tuning) : tuning_(tuning) {}

  FoundCircles find_circles(const ImageView& picture, const CircleOptions& options) override {
    return circles_.find(picture, options, tuning_, stream_);
  }
  Features find_features(const ImageView& picture, const FeatureOptions& options) override {
    return features_.find(picture, options, tuning_, stream_);
  }
  std::vector<Match> match(std::span<const Descriptor> first, std::span<const Descriptor> second) override {
    return matcher_.match(first, second, tuning_, stream_);
  }

  void subtract(const ImageView& a, const ImageView& b, Difference kind, std::uint8_t* result) override {
    vision::require_alike(a, b);
    if (vision::sample_count(a) == 0) return;
    const bool absolute = kind == Difference::Absolute;
    const bool whole_samples =
        bit_depth(a.format) == 8 || (bits_per_pixel(a.format) == 16 && a.stride_bits % 16 == 0);
    const bool runs = whole_samples && a.stride_bits == b.stride_bits;
    std::uint8_t* mapped_result = runs ? mapped(result) : nullptr;
    const std::size_t words = (a.size_bytes() + 3) / 4;
    if (mapped_result == nullptr) result_.reserve(words);
    auto* device_result = reinterpret_cast<std::uint8_t*>(result_.data());
    if (runs) {
      launch_difference(
          {reach(a, first_), reach(b, second_), mapped_result != nullptr ? mapped_result : device_result,
           a.size_bytes(), full_scale(a.format), absolute},
          tuning_.difference_block, stream_);
    } else {
      stream_.zero(result_.data(), words);
      launch_sample_difference(upload_picture(a, first_, stream_), upload_picture(b, second_, stream_),
                               absolute, result_.data(), stream_);
    }
    if (mapped_result == nullptr) stream_.download(result, device_result, a.size_bytes());
    stream_.synchronize();
  }

  PictureChange change(const ImageView& a, const ImageView& b, int threshold_levels) override {
    vision::require_alike(a, b);
    const int threshold = vision::change_threshold(threshold_levels, a.format);
    if (vision::sample_count(a) == 0) return {};
    sums_.reserve(2);
    host_sums_.reserve(2);
    stream_.zero(sums_.data(), 2);
    launch_change(upload_picture(a, first_, stream_), upload_picture(b, second_, stream_), threshold,
                  sums_.data(), stream_);
    stream_.download(host_sums_.data(), sums_.data(), 2);
    stream_.synchronize();
    return vision::change_from_sums(a, host_sums_.data()[0], host_sums_.data()[1]);
  }

  std::unique_ptr<SequenceStatistics> make_statistics() override { return make_cuda_statistics(); }

  void set_texture(const ImageView& picture) override {
    texture_.load(vision::sample_count(picture) == 0 ? ImageView{} : upload_picture(picture, first_, stream_),
                  stream_);
    stream_.synchronize();
  }

  void sample(std::span<const PixelPosition> positions, std::span<Rgb> colours) override {
    vision::require_colour_each(positions.size(), colours.size());
    texture_.sample(positions, colours, stream_);
  }

 private:
  /// The device's address of pinned memory that is aligned for the difference kernel; otherwise null.
  [[nodiscard]] std::uint8_t* mapped(const std::uint8_t* host) const {
    if (!tuning_.mapped_differences || reinterpret_cast<std::uintptr_t>(host) % 16 != 0) return nullptr;
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, host), "locating a picture");
    return attributes.type == cudaMemoryTypeHost ? static_cast<std::uint8_t*>(attributes.devicePointer)
                                                 : nullptr;
  }

  const std::uint8_t* reach(const ImageView& picture, DeviceBuffer<std::uint8_t>& buffer) {
    const std::uint8_t* in_place = mapped(picture.data);
    return in_place != nullptr ? in_place : upload_picture(picture, buffer, stream_).data;
  }

  VisionTuning tuning_;
  Stream stream_;
  CircleFinder circles_;
  FeatureFinder features_;
  Matcher matcher_;
  Texture texture_;
  DeviceBuffer<std::uint8_t> first_;
  DeviceBuffer<std::uint8_t> second_;
  DeviceBuffer<std::uint32_t> result_;
  DeviceBuffer<unsigned long long> sums_;
  PinnedBuffer<unsigned long long> host_sums_;
};

}  // namespace

std::shared_ptr<Vision> make_cuda_vision(const VisionTuning& tuning) {
  return std::make_shared<CudaVision>(tuning);
}
std::shared_ptr<Vision> make_cuda_vision() { return make_cuda_vision(VisionTuning{}); }

}  // namespace sheetlight::gpu

#include "gpu/vision/cuda_statistics.hpp"

#include <algorithm>
#include <array>

#include "core/vision/checks.hpp"
#include "gpu/vision/kernels/launches.hpp"

namespace sheetlight::gpu {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{32} << 20;
constexpr std::size_t kMostInBatch = 1024;

class CudaStatistics final : public SequenceStatistics {
 public:
  void add(std::span<const ImageView> pictures) override {
    if (pictures.empty()) return;
    const ImageLayout layout = count_ == 0 ? pictures[0].layout() : layout_;
    for (const ImageView& picture : pictures) vision::require_alike(layout, picture);
    if (count_ == 0) begin(layout);
    if (vision::sample_count(layout) > 0) {
      for (std::size_t done = 0; done < pictures.size();) done += enqueue(pictures.subspan(done));
    }
    for (const Stream& stream : uploads_) stream.synchronize();
    count_ += std::ssize(pictures);
  }

  PixelStatistics result() override {
    const std::size_t samples = vision::sample_count(layout_);
    PixelStatistics statistics{.layout = layout_, .count = count_};
    if (samples == 0) return statistics;
    sum_batch();
    std::vector<std::uint64_t> sums(samples);
    std::vector<std::uint64_t> squares(samples);
    statistics.minimum.resize(samples);
    statistics.maximum.resize(samples);
    summing_.download(sums.data(), sums_.data(), samples);
    summing_.download(squares.data(), squares_.data(), samples);
    summing_.download(statistics.minimum.data(), minimum_.data(), samples);
    summing_.download(statistics.maximum.data(), maximum_.data(), samples);
    summing_.synchronize();
    vision::finish_statistics(sums, squares, statistics);
    return statistics;
  }

 private:
  struct Batch {
    DeviceBuffer<std::uint8_t> bytes;
    Event summed;
  };

  void begin(const ImageLayout& layout) {
    layout_ = layout;
    const std::size_t samples = vision::sample_count(layout);
    if (samples == 0) return;
    sums_.reserve(samples);
    squares_.reserve(samples);
    minimum_.reserve(samples);
    maximum_.reserve(samples);
    summing_.zero(sums_.data(), samples);
    summing_.zero(squares_.data(), samples);
    summing_.zero(maximum_.data(), samples);
    check(cudaMemsetAsync(minimum_.data(), 0xFF, samples * sizeof(std::uint16_t), summing_.get()),
          "clearing memory");
  }

  [[nodiscard]] std::size_t pitch_bytes() const { return batch_layout_.size_bytes(); }
  [[nodiscard]] std::size_t batch_room() const {
    return std::clamp<std::size_t>(kBatchBytes / pitch_bytes(), 1, kMostInBatch);
  }

  /// Uploads the first picture with those that lie right behind it, and returns their number.
  std::size_t enqueue(std::span<const ImageView> pictures) {
    const ImageView& picture = pictures[0];
    if (picture.layout() != batch_layout_) sum_batch();
    Batch& batch = batches_[current_];
    if (waiting_ == 0) {
      batch_layout_ = picture.layout();
      if (batch.bytes.size() < batch_room() * pitch_bytes()) batch.summed.synchronize();
      batch.bytes.reserve(batch_room() * pitch_bytes());
      for (const Stream& stream : uploads_) batch.summed.hold(stream);
    }
    const std::size_t most = std::min(pictures.size(), batch_room() - waiting_);
    std::size_t run = 1;
    while (run < most && pictures[run].layout() == batch_layout_ &&
           pictures[run].data == pictures[run - 1].data + pitch_bytes())
      ++run;
    // On two streams, each copy is set up while the one before it runs.
    uploads_[copies_++ % 2].upload(batch.bytes.data() + waiting_ * pitch_bytes(), picture.data,
                                   run * pitch_bytes());
    waiting_ += run;
    if (waiting_ == batch_room()) sum_batch();
    return run;
  }

  void sum_batch() {
    if (waiting_ == 0) return;
    for (const Stream& stream : uploads_) {
      uploaded_.record(stream);
      uploaded_.hold(summing_);
    }
    const Batch& batch = batches_[current_];
    launch_accumulation({batch_layout_, batch.bytes.data()}, pitch_bytes(), static_cast<int>(waiting_),
                        {sums_.data(), squares_.data(), minimum_.data(), maximum_.data()}, summing_);
    batch.summed.record(summing_);
    current_ = 1 - current_;
    waiting_ = 0;
  }

  std::array<Stream, 2> uploads_;
  Stream summing_;
  Event uploaded_;
  std::array<Batch, 2> batches_;
  ImageLayout batch_layout_;
  std::size_t copies_ = 0;
  std::size_t current_ = 0;
  std::size_t waiting_ = 0;  ///< Pictures in the current batch.

  ImageLayout layout_;
  std::int64_t count_ = 0;
  DeviceBuffer<std::uint64_t> sums_;
  DeviceBuffer<std::uint64_t> squares_;
  DeviceBuffer<std::uint16_t> minimum_;
  DeviceBuffer<std::uint16_t> maximum_;
};

}  // namespace

std::unique_ptr<SequenceStatistics> make_cuda_statistics() { return std::make_unique<CudaStatistics>(); }

}  // namespace sheetlight::gpu

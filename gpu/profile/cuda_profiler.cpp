#include "gpu/profile/cuda_profiler.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/parallel.hpp"
#include "core/scan/frames/frame_pool.hpp"
#include "gpu/profile/profile_kernel.hpp"
#include "gpu/runtime/resources.hpp"

namespace sheetlight::gpu {
namespace {

/// The bus reaches its full rate with copies of about this size.
constexpr std::size_t kBatchBytes = std::size_t{32} << 20;
/// Results up to this size are written straight to host memory, which saves starting a download.
constexpr std::size_t kDirectResultBytes = std::size_t{256} << 10;
/// A lone frame up to this size is read straight from host memory, which saves starting an upload. Only
/// the kernel's wide loads are worth sending over the bus.
constexpr std::size_t kDirectFrameBytes = std::size_t{512} << 10;
constexpr std::size_t kStagingPieceBytes = std::size_t{512} << 10;

struct Lane {
  Lane() = default;
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { cudaStreamSynchronize(stream.get()); }

  Stream stream;
  PinnedBuffer<std::uint8_t> staging;
  Event uploaded;
  PinnedBuffer<FrameTask> tasks;
  PinnedBuffer<Passage> passages;
  DeviceBuffer<Passage> device_passages;
  DeviceBuffer<std::uint8_t> pictures;
  DeviceBuffer<std::uint8_t> scratch;
  DeviceBuffer<ScanPoint> device_points;
  DeviceBuffer<Peak> device_peaks;
  DeviceBuffer<Peak> candidates;
  DeviceBuffer<PathNode> nodes;
  PinnedBuffer<ScanPoint> points;
  PinnedBuffer<Peak> peaks;
  PinnedBuffer<TileCounts> counts;
  ProfileResults results;
};

class CudaProfiler final : public Profiler {
 public:
  void configure(const ProfileJob& job, std::shared_ptr<const Image> ignored_pixels) override {
    job_ = job;
    // As in a pool, so that neighbouring buffers upload as one copy.
    pitch_bytes_ = FramePool::pitch_bytes(job.layout.size_bytes());
    const std::size_t frame_bytes = std::max(pitch_bytes_, job.slots_per_frame() * sizeof(ScanPoint));
    capacity_ = std::clamp<std::size_t>(kBatchBytes / frame_bytes, 3, 512);
    const std::size_t slots = capacity_ * job.slots_per_frame();
    const TileShape narrowest = tile_shape(job, true);
    const std::size_t tiles = capacity_ * static_cast<std::size_t>(narrowest.per_frame);
    for (Lane& lane : lanes_) {
      lane.tasks.reserve(capacity_);
      lane.passages.reserve(keeps() ? capacity_ : 0);
      lane.device_passages.reserve(keeps() ? capacity_ : 0);
      lane.pictures.reserve(keeps() ? 0 : capacity_ * pitch_bytes_);
      lane.scratch.reserve(narrowest.maxima_in_shared ? 0 : tiles * narrowest.maxima_bytes);
      lane.device_points.reserve(slots);
      lane.points.reserve(slots);
      lane.device_peaks.reserve(returns_peaks() || places_later() ? slots : 0);
      lane.candidates.reserve(job.follows_path() ? slots * kMaxPeaks : 0);
      lane.nodes.reserve(lane.candidates.size());
      lane.peaks.reserve(returns_peaks() ? slots : 0);
      lane.counts.reserve(tiles);
    }
    kept_.reserve(keeps() ? picture_slots(job) * pitch_bytes_ : 0);
    next_slot_ = 0;
    last_lane_ = nullptr;
    if (job.limit_count > 0) {
      limits_.reserve(job.limit_count);
      lanes_[0].stream.upload(limits_.data(), job.limits, job.limit_count);
      lanes_[0].stream.synchronize();
      job_.limits = limits_.data();
    }
    if (ignored_pixels && ignored_pixels != ignored_pixels_) {
      ignored_.reserve(ignored_pixels->bytes().size());
      lanes_[0].stream.upload(ignored_.data(), ignored_pixels->bytes().data(),
                              ignored_pixels->bytes().size());
      lanes_[0].stream.synchronize();
    }
    ignored_pixels_ = std::move(ignored_pixels);
  }

  [[nodiscard]] std::size_t lane_count() const override { return lanes_.size(); }
  [[nodiscard]] std::size_t batch_capacity() const override { return capacity_; }

  void submit(std::size_t lane_index, const ProfileBatch& batch) override {
    const auto& [pictures, tasks, passages] = batch;
    Lane& lane = lanes_[lane_index];
    const TileShape shape = tile_shape(
        job_, ignored_pixels_ ||
                  std::ranges::any_of(tasks, [](const FrameTask& task) { return task.laser_off >= 0; }));
    const bool direct_frame = !keeps() && shape.plain_mono8 && job_.layout.stride_bytes() % 16 == 0 &&
                              job_.layout.width % 16 == 0 && pictures.size() == 1 &&
                              pictures[0].from_allocator && pitch_bytes_ <= kDirectFrameBytes;
    if (keeps()) {
      keep(lane, batch);
    } else if (!direct_frame) {
      upload(lane, pictures, lane.pictures.data(), 0, capacity_);
    }
    if (tasks.empty()) return;
    std::ranges::copy(tasks, lane.tasks.data());

    const std::size_t slots = tasks.size() * job_.slots_per_frame();
    const bool direct_results =
        !(places_later() && returns_peaks()) && slots * sizeof(ScanPoint) <= kDirectResultBytes;
    lane.results = {lane.points.data(), lane.peaks.data(), lane.counts.data(), shape.lines, shape.per_frame};
    ProfileLaunch launch{.job = job_,
                         .shape = shape,
                         .pictures = direct_frame ? pictures[0].data
                                     : keeps()    ? kept_.data()
                                                  : lane.pictures.data(),
                         .picture_pitch_bytes = pitch_bytes_,
                         .ignored = ignored_pixels_ ? ignored_.data() : nullptr,
                         .tasks = lane.tasks.data(),
                         .scratch = lane.scratch.data(),
                         .results = lane.results,
                         .candidates = lane.candidates.data(),
                         .nodes = lane.nodes.data()};
    if (!direct_results) launch.results.points = lane.device_points.data();
    if (!direct_results || places_later()) launch.results.peaks = lane.device_peaks.data();
    launch_profiling(launch, tasks.size(), lane.stream.get());
    if (job_.follows_path()) launch_path_finding(launch, tasks.size(), lane.stream.get());
    if (places_later()) launch_placing(launch, lane.device_passages.data(), tasks.size(), lane.stream.get());
    check_launch("profiling");
    if (direct_results) return;
    lane.stream.download(lane.points.data(), lane.device_points.data(), slots);
    if (returns_peaks()) lane.stream.download(lane.peaks.data(), lane.device_peaks.data(), slots);
  }

  bool done(std::size_t lane) override {
    const cudaError_t status = cudaStreamQuery(lanes_[lane].stream.get());
    if (status != cudaErrorNotReady) check(status, "profiling");
    return status == cudaSuccess;
  }

  ProfileResults finish(std::size_t lane) override {
    check(cudaStreamSynchronize(lanes_[lane].stream.get()), "profiling");
    return lanes_[lane].results;
  }

 private:
  [[nodiscard]] bool keeps() const { return job_.kept_pictures > 0; }
  [[nodiscard]] bool returns_peaks() const { return job_.return_peaks || job_.points_per_line() > 1; }
  /// Whether a later kernel makes the points, from peaks that stay on the device.
  [[nodiscard]] bool places_later() const { return keeps() || job_.follows_path(); }

  /// One core cannot copy as fast as the bus uploads, so all of them do.
  void stage(Lane& lane, std::span<const BatchPicture> pictures) const {
    lane.staging.reserve(capacity_ * pitch_bytes_);
    const std::size_t bytes = job_.layout.size_bytes();
    const std::size_t pieces = (bytes + kStagingPieceBytes - 1) / kStagingPieceBytes;
    parallel_for(pictures.size() * pieces, [&](std::size_t unit) {
      const std::size_t index = unit / pieces;
      const std::size_t offset = unit % pieces * kStagingPieceBytes;
      if (pictures[index].from_allocator) return;
      std::memcpy(lane.staging.data() + index * pitch_bytes_ + offset, pictures[index].data + offset,
                  std::min(kStagingPieceBytes, bytes - offset));
    });
  }

  void keep(Lane& lane, const ProfileBatch& batch) {
    upload(lane, batch.pictures, kept_.data(), next_slot_, picture_slots(job_));
    next_slot_ = (next_slot_ + batch.pictures.size()) % picture_slots(job_);
    std::ranges::copy(batch.passages, lane.passages.data());
    lane.stream.upload(lane.device_passages.data(), lane.passages.data(), batch.passages.size());
    // The kernels also read what the earlier lanes upload. Each event stands for all of those before it.
    if (last_lane_ != nullptr) last_lane_->uploaded.hold(lane.stream);
    lane.uploaded.record(lane.stream);
    last_lane_ = &lane;
  }

  /// Into a ring of `slots` at `ring`. Pictures that lie side by side go up as one copy.
  void upload(Lane& lane, std::span<const BatchPicture> pictures, std::uint8_t* ring, std::size_t first_slot,
              std::size_t slots) const {
    if (!std::ranges::all_of(pictures, &BatchPicture::from_allocator)) stage(lane, pictures);
    const auto pinned = [&](std::size_t i) {
      return pictures[i].from_allocator ? pictures[i].data : lane.staging.data() + i * pitch_bytes_;
    };
    for (std::size_t first = 0; first < pictures.size();) {
      std::size_t last = first;
      while (last + 1 < pictures.size() && (first_slot + last + 1) % slots != 0 &&
             pictures[last + 1].from_allocator == pictures[first].from_allocator &&
             pinned(last + 1) == pinned(last) + pitch_bytes_) {
        ++last;
      }
      lane.stream.upload(ring + (first_slot + first) % slots * pitch_bytes_, pinned(first),
                         (last - first) * pitch_bytes_ + job_.layout.size_bytes());
      first = last + 1;
    }
  }

  ProfileJob job_;
  std::size_t pitch_bytes_ = 0;
  std::size_t capacity_ = 0;
  std::shared_ptr<const Image> ignored_pixels_;
  DeviceBuffer<std::uint8_t> ignored_;
  DeviceBuffer<LineLimits> limits_;
  DeviceBuffer<std::uint8_t> kept_;
  std::size_t next_slot_ = 0;
  const Lane* last_lane_ = nullptr;
  /// One uploads, one downloads or is read, and two leave time for the slowest kernels.
  std::array<Lane, 4> lanes_;
};

}  // namespace

std::shared_ptr<Profiler> make_cuda_profiler() { return std::make_shared<CudaProfiler>(); }

}  // namespace sheetlight::gpu

#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/image/image.hpp"
#include "core/profile/line/passage.hpp"
#include "core/profile/profile_job.hpp"

namespace sheetlight {

struct BatchPicture {
  const std::uint8_t* data = nullptr;
  bool from_allocator = false;
};

/// Up to batch_capacity() of each. When the job keeps pictures, each goes into the next of picture_slots()
/// slots, counted round from 0 since configure(); the tasks name slots, and each task has a passage.
struct ProfileBatch {
  std::span<const BatchPicture> pictures;
  std::span<const FrameTask> tasks;
  std::span<const Passage> passages;
};

/// A back end's profiling kernels. It has several lanes, each of which works on one batch at a time. Memory
/// is reserved by configure() and by a lane's first batches, and never for each frame. Throws DeviceError.
class Profiler {
 public:
  virtual ~Profiler() = default;

  /// Only while every lane is idle. `ignored_pixels` is null, or unpadded Mono8 of the frames' size.
  virtual void configure(const ProfileJob& job, std::shared_ptr<const Image> ignored_pixels) = 0;

  [[nodiscard]] virtual std::size_t lane_count() const = 0;
  /// The most pictures in a batch, for the configured job; at least 2.
  [[nodiscard]] virtual std::size_t batch_capacity() const = 0;
  /// Enough that no batch in flight loses a picture that it names.
  [[nodiscard]] std::size_t picture_slots(const ProfileJob& job) const {
    return static_cast<std::size_t>(job.kept_pictures) + lane_count() * batch_capacity();
  }

  /// The pictures' pixels must stay as they are until finish() returns.
  virtual void submit(std::size_t lane, const ProfileBatch& batch) = 0;
  [[nodiscard]] virtual bool done(std::size_t lane) = 0;
  /// Waits for the lane's batch. The results are in host memory, and the caller's until the lane's next
  /// batch.
  virtual ProfileResults finish(std::size_t lane) = 0;
};

std::shared_ptr<Profiler> make_cpu_profiler();

}  // namespace sheetlight

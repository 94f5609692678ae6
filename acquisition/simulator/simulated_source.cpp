#include "acquisition/simulator/simulated_source.hpp"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kPoolBytes = std::size_t{32} << 20;
constexpr int kMostPainters = 8;

class SimulatedSource final : public FrameSource {
 public:
  SimulatedSource(Scene scene, const Rig& rig, SourceOptions options)
      : scene_(std::move(scene)), rig_(rig), options_(std::move(options)), renderer_(rig, options_.render) {}
  ~SimulatedSource() override { SimulatedSource::stop(); }

  [[nodiscard]] SourceInfo info() const override {
    return {.name = options_.name,
            .frame_count = options_.endless ? std::nullopt : std::optional(options_.frame_count),
            .knows_region = true,
            .sensor_width = rig_.camera.width,
            .sensor_height = rig_.camera.height,
            .rig = to_json(rig_),
            .camera = Json::object({{"vendor", "Sheetlight"}, {"model", "Simulator"}})};
  }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    stop();
    const std::size_t bytes = renderer_.layout().size_bytes();
    pool_ =
        std::make_shared<FramePool>(*allocator, bytes, std::clamp<std::size_t>(kPoolBytes / bytes, 8, 64));
    ready_.resize(pool_->count());
    first_pass_ += delivered_ / options_.frame_count;
    begun_ = delivered_ = 0;
    failure_ = nullptr;
    due_ = Clock::now();
    for (int i = 0; i < std::min(worker_count(), kMostPainters); ++i) {
      painters_.emplace_back([this](const std::stop_token& stop) { paint(stop); });
    }
  }

  Delivery next(Clock::duration timeout) override {
    if (painters_.empty() || past_end(delivered_)) return {.ended = true};
    const Clock::time_point deadline = Clock::now() + timeout;
    if (options_.paced) {
      std::this_thread::sleep_until(std::min(due_, deadline));
      if (due_ > deadline) return {};
    }
    std::unique_lock lock(mutex_);
    std::optional<Frame>& slot = ready_[delivered_ % ready_.size()];
    if (!painted_.wait_until(lock, deadline, [&] { return slot || failure_; })) return {};
    if (!slot) std::rethrow_exception(failure_);
    Delivery delivery{.frame = std::exchange(slot, std::nullopt)};
    ++delivered_;
    const Clock::time_point now = Clock::now();
    delivery.frame->info.arrival = now;
    // After a pause the frames go on at their pace, and do not catch up in a burst.
    due_ = std::max(due_, now - 100ms) + std::chrono::nanoseconds(std::llround(1e9 / options_.frames_per_s));
    return delivery;
  }

  void stop() override {
    for (std::jthread& painter : painters_) painter.request_stop();
    painters_.clear();
    ready_.clear();
    pool_.reset();
  }

 private:
  [[nodiscard]] bool past_end(std::int64_t index) const {
    return !options_.endless && index >= options_.frame_count;
  }

  void paint(const std::stop_token& stop) {
    try {
      while (!stop.stop_requested()) {
        // Buffers and indices are taken together, so that frames lie in memory in their order.
        std::unique_lock turn(turn_mutex_);
        if (past_end(begun_) || stop.stop_requested()) return;
        std::optional<FramePool::Buffer> buffer = pool_->take(20ms);
        if (!buffer) continue;
        const std::int64_t index = begun_++;
        turn.unlock();
        Frame frame = take_picture(index, std::move(*buffer));
        const std::scoped_lock lock(mutex_);
        ready_[index % ready_.size()] = std::move(frame);
        painted_.notify_one();
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
      painted_.notify_one();
    }
  }

  [[nodiscard]] Frame take_picture(std::int64_t index, FramePool::Buffer buffer) const {
    const Shot shot = shot_of(rig_, options_, index);
    if (options_.scene_of_pass) {
      renderer_.render(options_.scene_of_pass(first_pass_ + index / options_.frame_count), shot, buffer.data);
    } else {
      renderer_.render(scene_, shot, buffer.data);
    }
    const std::int64_t earlier_passes = index - index % options_.frame_count;
    const double travel = shot.position + static_cast<double>(earlier_passes) * step_of(rig_, options_);
    return {.image = {renderer_.layout(), buffer.data},
            .info = {.index = index,
                     .time_ns = std::llround(static_cast<double>(index) * 1e9 / options_.frames_per_s),
                     .encoder_count = std::llround(travel * options_.counts_per_unit),
                     .region = options_.render.region},
            .lease = std::move(buffer.lease),
            .from_allocator = true};
  }

  Scene scene_;
  Rig rig_;
  SourceOptions options_;
  Renderer renderer_;
  std::shared_ptr<FramePool> pool_;
  std::int64_t first_pass_ = 0;
  std::int64_t delivered_ = 0;
  Clock::time_point due_;

  std::mutex turn_mutex_;
  std::int64_t begun_ = 0;

  std::mutex mutex_;
  std::condition_variable painted_;
  std::vector<std::optional<Frame>> ready_;  // by index, modulo the number of buffers
  std::exception_ptr failure_;

  std::vector<std::jthread> painters_;
};

}  // namespace

double step_of(const Rig& rig, const SourceOptions& options) {
  return options.step.value_or(rig.motion ? rig.motion->step.value_or(0) : 0);
}

Shot shot_of(const Rig& rig, const SourceOptions& options, std::int64_t index) {
  const std::int64_t in_pass = options.endless ? index % options.frame_count : index;
  Shot shot{.position = static_cast<double>(in_pass) * step_of(rig, options),
            .frame = index,
            .lasers = 1U << options.laser};
  if (options.adjust) options.adjust(shot);
  return shot;
}

std::shared_ptr<FrameSource> make_simulated_source(Scene scene, const Rig& rig, SourceOptions options) {
  if (options.frame_count < 1 || !(options.frames_per_s > 0)) {
    throw UsageError(phrase("{} simulated frames at {} frames/s were asked for; both must be above 0",
                            options.frame_count, options.frames_per_s));
  }
  return std::make_shared<SimulatedSource>(std::move(scene), rig, std::move(options));
}

}  // namespace sheetlight::sim

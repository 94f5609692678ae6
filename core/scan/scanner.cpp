#include "core/scan/scanner.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <new>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/local_origin.hpp"
#include "core/cloud/stale_rig.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/mistakes/mistake_watch.hpp"
#include "core/scan/placing/camera_match.hpp"
#include "core/scan/placing/trajectory.hpp"
#include "core/scan/previewer.hpp"
#include "core/scan/profile_pipeline.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;

/// How soon a stop is noticed while no frames come.
constexpr Clock::duration kPatience = 20ms;
constexpr Clock::duration kRateWindow = 500ms;
/// A live source has halted when it is silent for this long, and for this many times the wait for its last
/// frame. The frames that wait for later ones then go on without them.
constexpr Clock::duration kHalt = 1s;
constexpr int kHaltIntervals = 4;
/// Status is published at least this often, however long frames keep coming.
constexpr int kFramesPerRound = 512;

double seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

/// The part of `lost` that fits in `room` frames.
FrameLosses clipped(FrameLosses lost, std::int64_t room) {
  for (std::int64_t* kind : {&lost.damaged, &lost.dropped, &lost.missing}) {
    *kind = std::min(*kind, room);
    room -= *kind;
  }
  return lost;
}

std::optional<std::int64_t> expected_frames(const std::vector<ScanPass>& passes) {
  std::int64_t total = 0;
  for (const ScanPass& pass : passes) {
    const auto count = pass.source->info().frame_count;
    if (!count && !pass.options.frame_limit) return std::nullopt;
    total += std::min(count.value_or(INT64_MAX), pass.options.frame_limit.value_or(INT64_MAX));
  }
  return total;
}

}  // namespace

class Scanner::Engine {
 public:
  explicit Engine(ScanSetup setup) : setup_(std::move(setup)) {
    status_.warnings = setup_.warnings;
    status_.expected_frames = expected_frames(setup_.passes);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void stop() { thread_.request_stop(); }
  void set_paused(bool paused) { paused_ = paused; }
  std::shared_ptr<const ScanPreview> preview() { return previewer_.take(); }

  void set_profile_options(const ProfileOptions& options) {
    options.validate();
    const std::scoped_lock lock(mutex_);
    changed_profile_ = options;
    ++profile_serial_;
  }

  ScanStatus status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  bool wait_for(Clock::duration timeout) const {
    std::unique_lock lock(mutex_);
    return ended_.wait_for(lock, timeout, [&] { return !status_.running; });
  }

 private:
  /// What lasts for one source's turn.
  struct Turn {
    FrameSource& source;
    SourceInfo info;
    ScanOptions options;
    ScanStatus before;
    std::unique_ptr<Trajectory> trajectory;
    std::optional<ProfilePipeline> pipeline;
    std::int64_t taken = 0;
    std::int64_t queued = 0;  ///< Of those taken, the ones that went into the pipeline.
    std::int64_t unplaced = 0;
    FrameLosses lost;
    std::uint64_t next_frame = 0;
    std::uint64_t next_profile = 0;  ///< The frame after the last one that reached the sinks.
    Clock::time_point last_frame_at = Clock::now();
    Clock::duration frame_interval{};
    std::optional<PixelFormat> format;  ///< Of the last frame.
    int profile_serial = 0;
    bool profile_refused = false;
    bool paused = false;
    bool over = false;

    [[nodiscard]] std::int64_t room() const {
      return options.frame_limit.value_or(INT64_MAX) - taken - lost.total();
    }
  };

  [[nodiscard]] bool keeps_points() const { return setup_.cloud || setup_.on_profile; }

  void run(const std::stop_token& stop) {
    started_ = window_start_ = Clock::now();
    std::size_t finished = 0;
    if (setup_.rig && setup_.cloud) mistakes_.emplace(*setup_.rig);
    for (const ScanPass& pass : setup_.passes) {
      if (!stop.stop_requested() && !status_.failure) attempt([&] { finished += scan(pass, stop) ? 1 : 0; });
    }
    facts_.space_time = status_.space_time();
    facts_.complete = finished == setup_.passes.size() && !status_.failure;
    attempt([&] { publish_facts(); });
    previewer_.flush();
    std::vector<std::string> mistakes;
    if (mistakes_ && !status_.failure) attempt([&] { mistakes = mistakes_->warnings(); });
    const std::scoped_lock lock(mutex_);
    status_.warnings.insert(status_.warnings.end(), mistakes.begin(), mistakes.end());
    if (const auto warning = long_cloud_warning(origins_mm_.sizes().maxCoeff() / 2); warning && setup_.cloud)
      status_.warnings.push_back(*warning);
    status_.running = false;
    ended_.notify_all();
  }

  /// The thread's edge: the first failure is kept, and nothing escapes.
  template <class Step>
  void attempt(const Step& step) {
    try {
      step();
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      if (status_.failure) return;
      status_.failure = std::current_exception();
      status_.error = dynamic_cast<const std::bad_alloc*>(&error) != nullptr
                          ? phrase("out of memory; close other programs, or crop the scan")
                          : error.what();
    }
  }

  /// Returns whether the pass was whole. A live source that has no end of its own is whole when it is
  /// stopped.
  bool scan(const ScanPass& pass, const std::stop_token& stop) {
    Turn turn{.source = *pass.source, .options = pass.options, .before = status()};
    if (!keeps_points()) turn.options.space_time = SpaceTime::Off;
    if (mistakes_) mistakes_->begin_pass(pass.options);
    attempt([&] {
      if (setup_.rig) {
        turn.pipeline.emplace(
            setup_.backend, *setup_.rig, turn.options,
            [this, &turn](const Profile& profile) { hand_on(turn, profile); }, setup_.cloud);
      }
      turn.source.start(setup_.backend->allocator());
      turn.info = turn.source.info();
      begin_trajectory(turn);
      while (!turn.over && !stop.stop_requested()) round(turn);
    });
    // The source stops first, since that is what switches the lasers off.
    attempt([&] { turn.source.stop(); });
    if (turn.pipeline) attempt([&] { turn.pipeline->drain(); });
    // After a failure of the back end, the frames that it held are lost.
    const std::int64_t unfinished = turn.pipeline ? turn.queued - turn.pipeline->totals().frames : 0;
    turn.lost.dropped += unfinished;
    turn.taken -= unfinished;
    turn.queued -= unfinished;
    if (unfinished > 0)
      lose({std::min(turn.next_profile, turn.next_frame - 1), turn.next_frame - 1}, unfinished);
    publish(turn, true);
    return turn.over || (turn.info.endless() && !turn.options.frame_limit);
  }

  void begin_trajectory(Turn& turn) {
    // A camera that is only watched needs no clock or count.
    turn.trajectory = make_trajectory(setup_.rig.value_or(Rig{}),
                                      keeps_points() ? turn.options : ScanOptions{}, turn.info.name);
    if (!setup_.rig || !facts_.rig_hash.empty()) return;
    facts_ = turn.trajectory->facts();
    facts_.rig_hash = rig_hash(*setup_.rig);
    if (!setup_.rig->stale_parts().empty()) facts_.rig_hash += kStaleRigMark;
    facts_.complete = false;
    publish_facts();
  }

  void hand_on(Turn& turn, const Profile& profile) {
    if (setup_.on_profile) setup_.on_profile(profile);
    if (mistakes_) mistakes_->add(profile);
    if (!profile.points.empty()) origins_mm_.extend(profile.origin_mm);
    turn.next_profile = profile.frame + 1;
  }

  void lose(FrameRange frames, std::int64_t count) {
    add_lost_frames(facts_, frames, static_cast<std::uint64_t>(count));
    facts_changed_ = true;
  }

  void publish_facts() {
    facts_changed_ = false;
    if (setup_.cloud) setup_.cloud->set_facts(facts_);
  }

  /// Takes whatever frames are waiting, as one batch if they fit.
  void round(Turn& turn) {
    if (const bool paused = paused_; paused != std::exchange(turn.paused, paused))
      turn.source.set_paused(paused);
    if (turn.paused && !turn.info.live) {
      if (turn.pipeline) turn.pipeline->settle();
      std::this_thread::sleep_for(kPatience);
      return publish(turn, false);
    }
    const bool busy = turn.pipeline && turn.pipeline->busy();
    int frames = 0;
    for (; frames < kFramesPerRound && !turn.over; ++frames) {
      take_changed_options(turn);
      Delivery delivery = turn.source.next(busy || frames > 0 ? Clock::duration::zero() : kPatience);
      const FrameLosses lost = clipped(delivery.lost, turn.room());
      turn.lost += lost;
      if (lost.total() > 0) {
        const std::uint64_t first =
            std::exchange(turn.next_frame, turn.next_frame + static_cast<std::uint64_t>(lost.total()));
        lose({first, turn.next_frame - 1}, lost.total());
      }
      if (delivery.frame && turn.room() > 0) take(turn, std::move(*delivery.frame));
      turn.over = delivery.ended || turn.room() <= 0;
      // A full batch has just gone in.
      if (!delivery.frame ||
          (turn.pipeline && turn.pipeline->busy() && !turn.pipeline->gathering() && frames > 0))
        break;
    }
    if (turn.pipeline) {
      const bool idle = frames == 0 && !turn.pipeline->gathering();
      turn.pipeline->submit();
      turn.pipeline->collect(idle);
      if (idle && turn.info.live &&
          Clock::now() - turn.last_frame_at > std::max(kHalt, kHaltIntervals * turn.frame_interval))
        turn.pipeline->drain();
    }
    publish(turn, false);
  }

  void take_changed_options(Turn& turn) {
    if (turn.profile_serial == profile_serial_ || !turn.format) return;
    std::unique_lock lock(mutex_);
    turn.profile_serial = profile_serial_;
    const ProfileOptions options = changed_profile_;
    lock.unlock();
    if (change_options(turn, options)) turn.source.note_options(options);
  }

  /// A level that is mistyped during a scan must not end it.
  bool change_options(Turn& turn, const ProfileOptions& options) {
    if (options == turn.options.profile) return false;
    try {
      peak_rules(options, *turn.format);
    } catch (const UsageError& error) {
      const std::scoped_lock lock(mutex_);
      if (!std::exchange(turn.profile_refused, true))
        status_.warnings.push_back(phrase("the earlier settings stay in use: {}", error.what()));
      return false;
    }
    turn.profile_refused = false;
    turn.options.profile = options;
    if (turn.pipeline) turn.pipeline->set_profile_options(options);
    return true;
  }

  void take(Turn& turn, Frame frame) {
    FrameInfo& info = frame.info;
    info.laser = info.laser.value_or(turn.options.laser);
    if (!turn.info.knows_region) info.region = turn.options.region.value_or(SensorRegion{});
    if (info.arrival == Clock::time_point{}) info.arrival = Clock::now();
    if (info.lighting != Lighting::Texture) ++turn.taken;

    if (info.lighting == Lighting::Texture) {
      if (turn.pipeline) turn.pipeline->add_unlit(std::move(frame));
      return;
    }
    turn.next_frame = static_cast<std::uint64_t>(info.index) + 1;
    if (!std::exchange(turn.format, frame.image.format)) take_changed_options(turn);
    if (info.changed_options && keeps_points() && turn.profile_serial == 0)
      change_options(turn, *info.changed_options);
    const bool placed = turn.info.knows_region || turn.options.region;
    const std::optional<std::string> mismatch =
        setup_.rig ? rig_mismatch(*setup_.rig, turn.info, frame, placed) : no_rig_;
    if (mismatch && keeps_points()) throw InputError(*mismatch);
    const std::optional<Pose> pose = turn.trajectory->pose_of(info);
    if (info.lighting == Lighting::LaserOff && !mismatch) return turn.pipeline->add_unlit(std::move(frame));

    if (previewer_.wanted()) {
      previewer_.offer({frame, mismatch ? nullptr : turn.pipeline->laser_off(frame.image), turn.options,
                        mismatch ? nullptr : &*setup_.rig, pose});
    }
    if (mismatch || turn.paused) return;
    if (!pose) {
      ++turn.unplaced;
      return lose({turn.next_frame - 1, turn.next_frame - 1}, 1);
    }
    ++turn.queued;
    turn.frame_interval = info.arrival - std::exchange(turn.last_frame_at, info.arrival);
    turn.pipeline->add(std::move(frame), *pose);
  }

  void publish(Turn& turn, bool last) {
    const Clock::time_point now = Clock::now();
    std::vector<std::string> warnings;
    if (last || now - warnings_taken_ > kPatience) {
      warnings = turn.source.take_warnings();
      warnings_taken_ = now;
      if (facts_changed_) publish_facts();
    }
    const ProfilePipeline::Totals totals =
        turn.pipeline ? turn.pipeline->totals() : ProfilePipeline::Totals{};
    if (last && turn.pipeline) std::ranges::copy(turn.pipeline->warnings(), std::back_inserter(warnings));
    // A source that loses its own position says so itself.
    if (last && turn.unplaced > 0 && turn.options.poses)
      warnings.push_back(phrase("{} frames lie beyond the table of poses and gave no points", turn.unplaced));
    const std::optional<double> better_step = turn.pipeline ? turn.pipeline->space_time_step() : std::nullopt;
    if (last && better_step && turn.options.space_time == SpaceTime::On)
      warnings.push_back(space_time_advice(*better_step));
    const std::scoped_lock lock(mutex_);
    status_.found_points = turn.before.found_points + totals.found.points;
    status_.followed_points = turn.before.followed_points + totals.found.followed;
    status_.space_time_step = better_step ? better_step : turn.before.space_time_step;
    status_.warnings.insert(status_.warnings.end(), warnings.begin(), warnings.end());
    status_.processed = turn.before.processed + turn.taken - turn.queued + totals.frames;
    (status_.lost = turn.before.lost) += turn.lost;
    status_.frames_with_stripe = turn.before.frames_with_stripe + totals.frames_with_stripe;
    status_.points = turn.before.points + totals.points;
    status_.seconds = seconds(now - started_);
    status_.latency_ms = 1000 * seconds(totals.latency);

    // Until the first window is full, the rates are those of the scan so far.
    const bool full = now - window_start_ >= kRateWindow;
    if (!full && (window_start_ != started_ || now == started_)) return;
    status_.frames_per_s =
        static_cast<double>(status_.processed - window_frames_) / seconds(now - window_start_);
    status_.points_per_s =
        static_cast<double>(status_.points - window_points_) / seconds(now - window_start_);
    if (!full) return;
    window_start_ = now;
    window_frames_ = status_.processed;
    window_points_ = status_.points;
  }

  const ScanSetup setup_;
  const std::string no_rig_ = phrase("there is no rig");
  Previewer previewer_;
  std::atomic<bool> paused_{false};
  std::atomic<int> profile_serial_{0};

  mutable std::mutex mutex_;
  mutable std::condition_variable ended_;
  ScanStatus status_;
  ProfileOptions changed_profile_;

  // The thread's own.
  std::optional<MistakeWatch> mistakes_;
  CloudFacts facts_;
  bool facts_changed_ = false;
  Eigen::AlignedBox3d origins_mm_;
  Clock::time_point started_;
  Clock::time_point warnings_taken_;
  Clock::time_point window_start_;
  std::int64_t window_frames_ = 0;
  std::int64_t window_points_ = 0;

  std::jthread thread_;
};

std::string space_time_advice(double step) {
  return phrase(
      "the steps are too coarse for space-time analysis, so edges and print bend the surface; a step of {:.2g} "
      "or less would allow it",
      step);
}

Scanner::Scanner(ScanSetup setup) : engine_(std::make_unique<Engine>(std::move(setup))) {}
Scanner::~Scanner() = default;

void Scanner::stop() { engine_->stop(); }
void Scanner::set_paused(bool paused) { engine_->set_paused(paused); }
void Scanner::set_profile_options(const ProfileOptions& options) { engine_->set_profile_options(options); }
ScanStatus Scanner::status() const { return engine_->status(); }
std::shared_ptr<const ScanPreview> Scanner::preview() { return engine_->preview(); }
bool Scanner::wait_for(Clock::duration timeout) const { return engine_->wait_for(timeout); }

ScanStatus Scanner::wait() const {
  while (!wait_for(1h)) {
  }
  return status();
}

}  // namespace sheetlight

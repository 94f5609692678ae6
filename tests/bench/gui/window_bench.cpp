#include <QApplication>
#include <QElapsedTimer>
#include <QMouseEvent>
#include <QTemporaryDir>
#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "acquisition/simulator/demo.hpp"
#include "core/base/quantile.hpp"
#include "jobs/backends/choose_backend.hpp"
#include "tests/bench/bench.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/window/main_window.hpp"

namespace sheetlight::bench {
namespace {

constexpr int kRounds = 7;
constexpr double kLongestStallMs = 100;

/// The demo rig's pictures, from the back end's own memory, as fast as they are taken.
class Replay final : public FrameSource {
 public:
  explicit Replay(FrameAllocator& allocator) {
    const sim::Simulation simulation = sim::demo_simulation();
    const std::shared_ptr<FrameSource> source = simulation.source();
    info_ = source->info();
    source->start(make_heap_allocator());
    for (Delivery delivery; !delivery.ended;) {
      delivery = source->next(std::chrono::seconds(1));
      if (!delivery.frame) continue;
      const ImageView& image = delivery.frame->image;
      if (!pool_)
        pool_.emplace(allocator, image.size_bytes(),
                      static_cast<std::size_t>(simulation.options.frame_count));
      std::uint8_t* memory = pool_->data(frames_.size());
      std::memcpy(memory, image.data, image.size_bytes());
      frames_.emplace_back(ImageView{image.layout(), memory}, delivery.frame->info);
    }
    source->stop();
  }

  void set_frame_count(std::int64_t count) { info_.frame_count = count; }

  [[nodiscard]] SourceInfo info() const override { return info_; }
  void start(const std::shared_ptr<FrameAllocator>& /*allocator*/) override { next_ = 0; }
  void stop() override {}

  Delivery next(Clock::duration /*timeout*/) override {
    auto [image, info] = frames_[static_cast<std::size_t>(next_) % frames_.size()];
    info.index = next_++;
    info.arrival = Clock::now();
    return {.frame = Frame{.image = image, .info = info, .from_allocator = true},
            .ended = next_ == info_.frame_count};
  }

 private:
  SourceInfo info_;
  std::optional<FramePool> pool_;
  std::vector<std::pair<ImageView, FrameInfo>> frames_;
  std::int64_t next_ = 0;
};

/// The longest time for which a 1 ms timer could not fire.
class StallMeter {
 public:
  explicit StallMeter(const ui::CloudView& view) : view_(view), drawing_ms_(view.statistics().drawing_ms) {
    timer_.setTimerType(Qt::PreciseTimer);
    timer_.callOnTimeout([this] {
      const ui::ViewStatistics statistics = view_.statistics();
      const double gap_ms = static_cast<double>(clock_.nsecsElapsed()) / 1e6;
      const double drawn_ms = statistics.drawing_ms - std::exchange(drawing_ms_, statistics.drawing_ms);
      longest_ms = std::max(longest_ms, statistics.software_gl ? gap_ms - drawn_ms : gap_ms);
      longest_with_drawing_ms = std::max(longest_with_drawing_ms, gap_ms);
      clock_.start();
    });
    clock_.start();
    timer_.start(1);
  }

  [[nodiscard]] Row row(const std::string& work) const {
    return {.work = "Longest stall, " + work,
            .value = longest_ms,
            .unit = "ms",
            .versus = view_.statistics().software_gl
                          ? fmt::format("with software rendering, {:.0f} ms", longest_with_drawing_ms)
                          : "",
            .target = "<= 100 ms",
            .met = longest_ms <= kLongestStallMs};
  }

  double longest_ms = 0;
  double longest_with_drawing_ms = 0;

 private:
  const ui::CloudView& view_;
  double drawing_ms_;
  QElapsedTimer clock_;
  QTimer timer_;
};

void run_until(const std::function<bool()>& done) {
  QEventLoop loop;
  QTimer check;
  check.callOnTimeout([&] {
    if (done()) loop.quit();
  });
  check.start(10);
  loop.exec();
}

/// The window as the program opens it, with crash recovery on, connected to a Replay.
class Console {
 public:
  Console()
      : window({.make_backend = [this] { return backend; }, .state_folder = ui::to_path(state_.path())}) {
    window.show();
    window.open_source({.name = "replay", .make = [this] { return replay; }});
    settle();
  }

  void settle() const {
    run_until([this] { return window.settled(); });
  }

  ScanStatus scan() {
    window.session().start();
    settle();
    const ScanStatus& status = window.session().status();
    require(status.processed == replay->info().frame_count && window.document().selected() != nullptr &&
                std::ssize(window.document().selected()->cloud->points_mm) == status.points,
            "the window lost frames or points");
    return status;
  }

  std::shared_ptr<Backend> backend = choose_backend(BackendChoice::Auto);
  std::shared_ptr<Replay> replay = std::make_shared<Replay>(*backend->allocator());

 private:
  QTemporaryDir state_;

 public:
  ui::MainWindow window;
};

/// Holds Qt for one benchmark.
class Desktop {
 public:
  Desktop() {
    ui::CloudView::prepare_application();
    application_.emplace(argument_count_, &name_);
    ui::apply_theme(ui::Theme::Dark);
  }

 private:
  int argument_count_ = 0;
  char* name_ = nullptr;
  std::optional<QApplication> application_;
};

bool has_display(Session& session) {
  const bool found =
      !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
  if (!found) session.skip("there is no display; run it under scripts/with-display");
  return found;
}

void measure_engine_rate(Session& session) {
  if (!has_display(session)) return;
  const Desktop desktop;
  Console console;
  const bool gpu = console.backend->name() == "cuda";
  const std::int64_t frames = gpu ? 160'000 : 8'000;
  console.replay->set_frame_count(frames);

  std::vector<double> without;
  std::vector<double> with;
  Row stall;
  for (int round = 0; round < kRounds; ++round) {
    // The event loop stands still meanwhile, so the window does nothing.
    const ScanStatus alone = Scanner(prepare_scan({console.replay}, {}, console.backend)).wait();
    without.push_back(static_cast<double>(frames) / alone.seconds);
    const StallMeter meter(console.window.view());
    const ScanStatus watched = console.scan();
    require(watched.points == alone.points, "the window's scan has other points");
    with.push_back(static_cast<double>(frames) / watched.seconds);
    console.window.document().reset({.rig = console.window.document().rig()});
    QElapsedTimer rest;
    rest.start();
    run_until([&] { return rest.hasExpired(2000) && console.window.settled(); });
    if (meter.longest_ms >= stall.value)
      stall = meter.row(fmt::format("scanning and discarding {} M points", watched.points / 1'000'000));
  }
  const double ratio = median(with) / median(without);
  session.add({.work = "1280x320 on " + console.backend->name() + ", window open",
               .value = median(with),
               .unit = "profiles/s",
               .versus = fmt::format("without the window, {:.0f}", median(without)),
               .ratio = ratio,
               .target = gpu ? ">= 0.9x" : "",
               .met = gpu ? std::optional(ratio >= 0.9) : std::nullopt});
  session.add(stall);
}

void measure_large_cloud(Session& session) {
  constexpr std::int64_t kPoints = 50'000'000;
  constexpr int kOrbitSteps = 30;
  if (!has_display(session)) return;
  const Desktop desktop;
  Console console;
  ui::CloudView& view = console.window.view();
  console.replay->set_frame_count(320);
  const std::int64_t passes = kPoints / console.scan().points + 1;
  console.replay->set_frame_count(320 * passes);
  // So small a step lays the passes side by side within the length of ten parts.
  ScanSettings settings = console.window.session().settings();
  settings.travel_by = TravelBy::Frame;
  settings.options.positioning.travel = 2.0 / static_cast<double>(passes);
  console.window.session().set_settings(settings);
  {
    const StallMeter meter(view);
    console.scan();
    require(view.statistics().points >= kPoints, "the view holds fewer than 50 million points");
    session.add(meter.row("scanning and showing 50 M points"));
  }

  const StallMeter meter(view);
  console.window.show_page(ui::Page::Inspect);
  console.settle();
  const auto send = [&](QEvent::Type type, int step) {
    const QPointF at(100 + 8 * step, 200);
    QMouseEvent event(type, at, view.mapToGlobal(at), Qt::LeftButton, Qt::LeftButton, {});
    QApplication::sendEvent(&view, &event);
  };
  std::vector<double> picture_ms;
  send(QEvent::MouseButtonPress, 0);
  for (int step = 1; step <= kOrbitSteps; ++step) {
    const std::size_t pictures = view.statistics().pictures;
    send(QEvent::MouseMove, step);
    run_until([&] { return view.statistics().pictures > pictures; });
    picture_ms.push_back(view.statistics().picture_ms);
  }
  const ui::ViewStatistics moving = view.statistics();
  send(QEvent::MouseButtonRelease, kOrbitSteps);
  view.set_colour_mode(ui::ColourMode::Intensity);
  console.settle();
  session.add({.work = fmt::format("A picture while orbiting 50 M points, {} drawn by {} OpenGL",
                                   moving.drawn_points, moving.software_gl ? "software" : "hardware"),
               .value = median(picture_ms),
               .unit = "ms"});
  session.add(meter.row("orbiting and recolouring 50 M points"));
}

const Registration kEngineRate("window-rate", measure_engine_rate);
const Registration kLargeCloud("window-50m", measure_large_cloud);

}  // namespace
}  // namespace sheetlight::bench

#include "tests/bench/profile/modes.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "core/base/parallel.hpp"
#include "core/scan/placing/trajectory.hpp"
#include "tests/bench/bench.hpp"

namespace sheetlight::bench {
namespace {

constexpr double kModeStepMm = 0.1;

void on_a_turntable(Rig& rig, ScanOptions& /*options*/) {
  rig.motion = Motion{.type = MotionType::Turntable,
                      .direction = -Eigen::Vector3d::UnitZ(),
                      .origin_mm = Eigen::Vector3d(0, 0, 280)};
}

void along_poses(Rig& rig, ScanOptions& options) {
  auto table = std::make_shared<PoseTable>();
  for (int frame = 0; frame < 100'000; ++frame)
    table->base_from_flange.push_back(rig.motion->cloud_from_camera(kModeStepMm * frame));
  options.poses = table;
}

std::vector<ScanMode> scan_modes() {
  const auto select = [](PeakSelection selection) {
    return [selection](Rig&, ScanOptions& options) { options.profile.selection = selection; };
  };
  const auto follow = [](Rig&, ScanOptions& options) { options.space_time = SpaceTime::Auto; };
  return {{"Mono8", 0.95},
          {.name = "Every point kept in the cloud", .keeps_points = true},
          {"A turntable", 0.9, on_a_turntable},
          {"Gaussian fit", 0.9,
           [](Rig&, ScanOptions& options) { options.profile.detector = Detector::GaussianFit; }},
          {"A background", 0.9,
           [](Rig&, ScanOptions& options) {
             options.background = std::make_shared<Image>(1280, 200, PixelFormat::Mono8);
           }},
          {"A curved sheet", 0.9, [](Rig& rig, ScanOptions&) { rig.lasers[0].bow = {0.02, 0.01, -0.01}; }},
          {"A tilted sensor", 0.9,
           [](Rig& rig, ScanOptions&) {
             rig.camera.lens = LensModel::Tilted;
             rig.camera.tilt_rad = {0.2, -0.05};
           }},
          {"Poses", 0.9, along_poses},
          {"Two exposures", 0.9, [](Rig&, ScanOptions& options) { options.exposures_us = {100, 1600}; }},
          {"Continuity", 0.85, select(PeakSelection::Continuity), PixelFormat::Mono8, BankScene::Reflection},
          {"The first peak", 0.9, select(PeakSelection::First), PixelFormat::Mono8, BankScene::Reflection},
          {"Space-time analysis", 0.8, follow, PixelFormat::Mono8, BankScene::Extrusion},
          {"A default scan: space-time, every point kept", 0.8, follow, PixelFormat::Mono8,
           BankScene::Extrusion, true},
          {.name = "Mono12p", .gpu_target = 0.95, .format = PixelFormat::Mono12p},
          {.name = "Mono16", .gpu_target = 0.95, .format = PixelFormat::Mono16},
          {.name = "BayerRG8", .format = PixelFormat::BayerRG8},
          {.name = "RGB8", .format = PixelFormat::Rgb8}};
}

void cpu_modes(Session& session) {
  const std::shared_ptr<Backend> backend = make_cpu_backend();
  const auto passes = static_cast<std::size_t>(std::max(worker_count() / 2, 1));
  const FrameBank mono8(*backend->allocator(), ImageLayout::of(1280, 200, PixelFormat::Mono8),
                        StripeDirection::Across);
  const auto at_mono8s_bytes = [&](const FrameBank& bank) {
    return scanner_rate(backend, mono8, passes * mono8.count(), true) *
           static_cast<double>(mono8.frame_bytes()) / static_cast<double>(bank.frame_bytes());
  };
  measure_modes(
      backend, passes, at_mono8s_bytes, [&](const ScanMode& mode, const FrameBank& bank, ModeRate rate) {
        const double target = mode.scene == BankScene::Extrusion ? 0.2 : 0.4;
        session.add(
            {mode.name, rate.scan, "profiles/s",
             fmt::format("Mono8's {:.1f} GB/s", rate.ceiling * static_cast<double>(bank.frame_bytes()) / 1e9),
             rate.share(), fmt::format(">= {}x", target), rate.share() >= target});
      });
}

const Registration kCpuModes("profile-modes-cpu", cpu_modes);

}  // namespace

void measure_modes(const std::shared_ptr<Backend>& backend, std::size_t passes,
                   const std::function<double(const FrameBank&)>& ceiling_of,
                   const std::function<void(const ScanMode&, const FrameBank&, ModeRate)>& report) {
  std::optional<FrameBank> bank;
  std::optional<BankScene> scene;
  for (const ScanMode& mode : scan_modes()) {
    if (std::exchange(scene, mode.scene) != mode.scene || bank->job.layout.format != mode.format)
      bank.emplace(*backend->allocator(), ImageLayout::of(1280, 200, mode.format), StripeDirection::Across,
                   mode.scene);
    Rig rig = bank->rig;
    ScanOptions options{.positioning = {.travel = kModeStepMm}, .space_time = SpaceTime::Off};
    mode.change(rig, options);
    const auto check = [&](const Profile& profile) { bank->check(profile, rig); };
    std::array<ModeRate, 3> rates{};
    double ceiling = ceiling_of(*bank);
    for (ModeRate& rate : rates) {
      rate.scan = scanner_rate({backend,
                                {{nullptr, options}},
                                rig,
                                mode.keeps_points ? std::make_shared<ScanCloud>() : nullptr,
                                check},
                               *bank, passes * bank->count());
      const double before = std::exchange(ceiling, ceiling_of(*bank));
      rate.ceiling = (before + ceiling) / 2;
    }
    std::ranges::sort(rates, {}, &ModeRate::share);
    report(mode, *bank, rates[1]);
  }
}

}  // namespace sheetlight::bench

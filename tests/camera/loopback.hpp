#pragma once

#include <cmath>
#include <map>
#include <thread>

#include "acquisition/camera/loopback/simulated_camera.hpp"
#include "acquisition/sources/open_source.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scanner.hpp"
#include "tests/sources/frames.hpp"

/// A busy machine loses frames of its own. So these tests demand that whatever arrives is right and that
/// the rest is counted, and never that everything arrives.
namespace sheetlight::test {

inline constexpr int kNumberedPictures = 251;

/// Every pixel of frame n is n modulo kNumberedPictures.
inline LoopbackOptions numbered_camera(int width = 64, int height = 16) {
  LoopbackOptions options{.frames_per_s = 500};
  for (int i = 0; i < kNumberedPictures; ++i) options.pictures.push_back(even_picture(width, height, i));
  return options;
}

/// Each picture is whole, and has the index of the frame that it shows.
inline void expect_in_place(const Harvest& frames) {
  for (const auto& [image, info] : frames.pictures) {
    const auto number = static_cast<int>(info.index % kNumberedPictures);
    ASSERT_TRUE(image.bytes() == even_picture(image.width(), image.height(), number).bytes())
        << "frame " << info.index << " shows " << int{image.bytes()[0]};
  }
}

/// A small rig that sees a flat table, z = 0, with a stripe 2 px in sigma.
inline sim::Simulation flat_table() {
  const sim::RenderOptions render{.sheet_sigma_mm = 0.92};
  return {sim::Scene().add(sim::table(1)),
          sim::linear_rig({.width = 160, .height = 128, .focal_px = 625, .aim_height_mm = 0}),
          {.render = render.noiseless(), .frame_count = 1, .frames_per_s = 500}};
}

template <class Condition>
void wait_until(const Condition& condition) {
  if (!eventually(condition)) throw std::runtime_error("what was waited for did not happen");
}

/// A scan that is running.
struct LiveScan {
  LiveScan(std::shared_ptr<FrameSource> source, const Rig& rig, const ScanOptions& options,
           std::shared_ptr<Backend> backend = make_cpu_backend())
      : scanner({.backend = std::move(backend),
                 .passes = {{std::move(source), options}},
                 .rig = rig,
                 .cloud = cloud}) {}

  void await_frames(std::int64_t more) const {
    const std::int64_t wanted = scanner.status().processed + more;
    wait_until([&] { return scanner.status().processed >= wanted || !scanner.status().running; });
  }

  ScanStatus finish() const {
    wait_until([&] { return !scanner.status().running; });
    return scanner.status();
  }

  [[nodiscard]] PointCloud points() const { return to_point_cloud(*cloud); }

  std::shared_ptr<ScanCloud> cloud = std::make_shared<ScanCloud>();
  Scanner scanner;
};

inline void expect_on_table(const PointCloud& cloud, float tolerance_mm = 0.03F) {
  ASSERT_FALSE(cloud.empty());
  for (std::size_t i = 0; i < cloud.size(); ++i)
    ASSERT_NEAR(cloud.points_mm[i].z(), 0, tolerance_mm) << "frame " << cloud.grid.at(i).frame;
}

class Loopback : public testing::Test {
 protected:
  Loopback() { reserve_loopback_camera(); }

  /// Replaces the camera, and opens it.
  FrameSource& serve(LoopbackOptions camera, const SourceOptions& options = {}) {
    source_.reset();
    camera_.emplace(std::move(camera));
    source_ = open_source(kLoopbackSource, options);
    return *source_;
  }

  /// Lets go of the camera, and opens it again.
  FrameSource& reopen(const SourceOptions& options = {}) {
    source_.reset();
    source_ = open_source(kLoopbackSource, options);
    return *source_;
  }

  /// Leaves the camera with these features, as another program would.
  void leave_with(std::vector<std::pair<std::string, std::string>> features) {
    reopen({.camera = {.features = std::move(features)}, .sets_up_camera = true});
    source_.reset();
  }

  /// Every feature's value, as a program that changes nothing but the packet size finds it.
  std::map<std::string, std::string> feature_values() {
    std::vector<CameraFeature> features = reopen({.sets_up_camera = true}).camera()->features();
    source_.reset();
    std::map<std::string, std::string> values;
    while (!features.empty()) {
      const CameraFeature feature = std::move(features.back());
      features.pop_back();
      features.insert(features.end(), feature.children.begin(), feature.children.end());
      // Each stream has a port of its own.
      if (feature.readable && feature.name != "GevSCPHostPort") values[feature.name] = feature.value;
    }
    return values;
  }

  /// By the camera's own clock.
  double measured_rate() {
    const std::vector<GrabbedPicture> pictures = grab_pictures(*source_, 3);
    const FrameInfo& first = pictures.front().info;
    const FrameInfo& last = pictures.back().info;
    return 1e9 * static_cast<double>(last.index - first.index) /
           static_cast<double>(*last.time_ns - *first.time_ns);
  }

  [[nodiscard]] CameraControl& control() const { return *source_->camera(); }

  std::optional<LoopbackCamera> camera_;
  std::shared_ptr<FrameSource> source_;
};

}  // namespace sheetlight::test

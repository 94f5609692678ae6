#include <cmath>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/placing/camera_match.hpp"
#include "core/scan/placing/trajectory.hpp"
#include "core/scan/profile_pipeline.hpp"
#include "jobs/backends/choose_backend.hpp"
#include "sheetlight/line_scanner.hpp"
#include "sheetlight/picture_file.hpp"

namespace sheetlight {
namespace {

BackendChoice choice_of(LineScannerOptions::Device device) {
  using enum LineScannerOptions::Device;
  return device == Cpu ? BackendChoice::Cpu : device == Cuda ? BackendChoice::Cuda : BackendChoice::Auto;
}

PeakSelection selection_of(LineScannerOptions::Peaks peaks) {
  switch (peaks) {
    case LineScannerOptions::Peaks::First: return PeakSelection::First;
    case LineScannerOptions::Peaks::Last: return PeakSelection::Last;
    case LineScannerOptions::Peaks::Continuity: return PeakSelection::Continuity;
    case LineScannerOptions::Peaks::All: return PeakSelection::All;
    default: return PeakSelection::Brightest;
  }
}

ImageView image_of(const FrameView& view, const std::string& name) {
  const auto code = static_cast<std::uint32_t>(view.format);
  const std::optional<PixelFormat> format = pixel_format_with_code(code);
  if (!format)
    throw InputError(fmt::format("{} has the pixel format {:#010x}; use one of PixelCode", name, code));
  if (view.pixels == nullptr) throw InputError(fmt::format("{} has no pixels; set FrameView::pixels", name));
  require_picture_size(view.width, view.height, name);
  ImageLayout layout = ImageLayout::of(view.width, view.height, *format);
  if (view.stride_bytes != 0) {
    const auto row_bytes = static_cast<std::size_t>(layout.stride_bits + 7) / 8;
    if (view.stride_bytes < row_bytes || view.stride_bytes > INT32_MAX) {
      throw InputError(
          fmt::format("{} has a stride of {} bytes, but its rows have {}; check the width and the format",
                      name, view.stride_bytes, row_bytes));
    }
    layout.stride_bits = 8 * static_cast<std::int64_t>(view.stride_bytes);
  }
  return {layout, static_cast<const std::uint8_t*>(view.pixels)};
}

void add_points(const Profile& profile, const Eigen::Vector3d& shift_mm, std::vector<SurfacePoint>& points) {
  for (const ScanPoint& point : profile.points) {
    const Eigen::Vector3f place_mm =
        (Eigen::Vector3d(point.x_mm, point.y_mm, point.z_mm) + shift_mm).cast<float>();
    points.push_back({place_mm.x(), place_mm.y(), place_mm.z(), static_cast<float>(point.intensity),
                      static_cast<float>(point.confidence) / 255, static_cast<std::uint32_t>(profile.frame),
                      point.column});
  }
}

}  // namespace

class __attribute__((visibility("hidden"))) LineScanner::Engine {
 public:
  Engine(const Path& rig_file, const LineScannerOptions& options) : rig_(read_rig(rig_file)) {
    if (rig_.lasers.empty()) {
      throw InputError(phrase("{} has no lasers", rig_file.string()),
                       remedy("run {}", task::kCalibrateLaser));
    }
    options_.profile = {.selection = selection_of(options.peaks), .threshold = options.threshold};
    // Each call must give its own frames' points, and so cannot wait for later frames.
    options_.space_time = SpaceTime::Off;
    options_.profile.validate();
    backend_ = choose_backend(choice_of(options.device));
  }

  [[nodiscard]] std::string device_name() const { return backend_->device_name(); }

  void scan(std::span<const FrameView> views, const ProfileSink& sink) {
    frames_.clear();
    for (const FrameView& view : views) frames_.push_back(checked(view, frames_given_ + std::ssize(frames_)));
    if (!pipeline_)
      pipeline_.emplace(backend_, rig_, options_, [this](const Profile& profile) { (*sink_)(profile); });
    sink_ = &sink;
    try {
      for (std::size_t i = 0; i < views.size(); ++i)
        pipeline_->add(std::move(frames_[i]), pose_at(rig_, views[i].position));
      pipeline_->drain();
    } catch (...) {
      pipeline_.reset();  // it may still hold the caller's pixels
      throw;
    }
    frames_given_ += std::ssize(views);
  }

 private:
  [[nodiscard]] Frame checked(const FrameView& view, std::int64_t index) const {
    const std::string name = fmt::format("frame {}", index);
    const PictureRegion region = view.region.value_or(PictureRegion{});
    if (region.binning < 1) {
      throw InputError(fmt::format("{} has a binning of {}, but it must be 1 or more", name, region.binning));
    }
    if (!std::isfinite(view.position) || (!rig_.motion && view.position != 0)) {
      throw InputError(
          fmt::format("{} has the position {}; it must be finite, and 0 until the rig's motion is calibrated",
                      name, view.position));
    }
    Frame frame{.image = image_of(view, name),
                .info = {.index = index,
                         .laser = view.laser,
                         .region = {region.x_px, region.y_px, region.binning, region.binning}}};
    if (const auto mismatch = rig_mismatch(rig_, {.name = name}, frame, view.region.has_value())) {
      throw InputError(*mismatch);
    }
    return frame;
  }

  Rig rig_;
  ScanOptions options_;
  std::shared_ptr<Backend> backend_;
  std::optional<ProfilePipeline> pipeline_;
  std::vector<Frame> frames_;
  const ProfileSink* sink_ = nullptr;
  std::int64_t frames_given_ = 0;
};

LineScanner::LineScanner(const std::filesystem::path& rig_file, const LineScannerOptions& options)
    : engine_(std::make_unique<Engine>(rig_file, options)) {}
LineScanner::LineScanner(LineScanner&& other) noexcept = default;
LineScanner& LineScanner::operator=(LineScanner&& other) noexcept = default;
LineScanner::~LineScanner() = default;

std::vector<SurfacePoint> LineScanner::scan(const FrameView& frame) {
  std::vector<SurfacePoint> points;
  scan(&frame, 1, points);
  return points;
}

void LineScanner::scan(const FrameView* frames, std::size_t count, std::vector<SurfacePoint>& points) {
  const std::size_t before = points.size();
  try {
    engine_->scan({frames, count},
                  [&](const Profile& profile) { add_points(profile, profile.origin_mm, points); });
  } catch (...) {
    points.resize(before);
    throw;
  }
}

void LineScanner::scan_profiles(const FrameView* frames, std::size_t count,
                                const std::function<void(const SurfaceProfile&)>& receive) {
  SurfaceProfile given;
  engine_->scan({frames, count}, [&](const Profile& profile) {
    const Eigen::Vector3d& origin_mm = profile.origin_mm;
    given = {profile.frame, profile.laser, origin_mm.x(),
             origin_mm.y(), origin_mm.z(), std::move(given.points)};
    given.points.clear();
    add_points(profile, Eigen::Vector3d::Zero(), given.points);
    receive(given);
  });
}

std::string LineScanner::device_name() const { return engine_->device_name(); }

struct __attribute__((visibility("hidden"))) PictureFile::Pixels {
  Image image;
};

PictureFile::PictureFile(const std::filesystem::path& path)
    : pixels_(std::make_shared<Pixels>(Pixels{read_picture(path)})) {}

FrameView PictureFile::frame(double position) const {
  const ImageView image = pixels_->image.view();
  return {image.data,           image.width, image.height, static_cast<PixelCode>(image.format),
          image.stride_bytes(), position};
}

}  // namespace sheetlight

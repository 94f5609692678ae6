#include <fmt/core.h>

#include "acquisition/recording/recording.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/image/image.hpp"
#include "core/scan/scan_output.hpp"
#include "jobs/scan/prepare_scan.hpp"
#include "jobs/scan/scan_outcome.hpp"
#include "sdk/python/native/native.hpp"

namespace sheetlight::python {
namespace {

/// Frames that stay in the caller's arrays.
class ArraySource final : public FrameSource {
 public:
  ArraySource(std::vector<ImageView> images, std::vector<double> positions)
      : images_(std::move(images)), positions_(std::move(positions)) {}

  [[nodiscard]] SourceInfo info() const override {
    return {.name = "the array of frames",
            .frame_count = std::ssize(images_),
            .knows_position = !positions_.empty()};
  }
  void start(const std::shared_ptr<FrameAllocator>& /*allocator*/) override { next_ = 0; }
  Delivery next(Clock::duration /*timeout*/) override {
    if (next_ == images_.size()) return {.ended = true};
    Frame frame{.image = images_[next_],
                .info = {.index = static_cast<std::int64_t>(next_), .arrival = Clock::now()}};
    if (!positions_.empty()) frame.info.position = positions_[next_];
    ++next_;
    return {.frame = std::move(frame)};
  }
  void stop() override {}

 private:
  std::vector<ImageView> images_;
  std::vector<double> positions_;
  std::size_t next_ = 0;
};

/// `frame` is contiguous, with a row in each entry of its first axis.
ImageView image_in(const py::buffer_info& frame, PixelFormat format) {
  const std::int64_t rows = frame.shape.at(0);
  const std::int64_t row_bits = rows == 0 ? 0 : 8 * frame.size * frame.itemsize / rows;
  const auto side = [](std::int64_t pixels) {
    return static_cast<int>(std::min<std::int64_t>(pixels, INT32_MAX));
  };
  const ImageLayout layout{side(row_bits / bits_per_pixel(format)), side(rows), format, row_bits};
  require_picture_size(layout.width, layout.height, "a frame");
  return {layout, static_cast<const std::uint8_t*>(frame.ptr)};
}

struct ScanRequest {
  std::optional<Path> rig_file;
  BackendChoice backend = BackendChoice::Auto;
  Json keywords;

  [[nodiscard]] ScanSettings applied_to(ScanSettings settings) const {
    settings.apply(keywords);
    settings.drive_stage = settings.drive_stage || keywords.has(setting::kStagePort.key());
    if (keywords.has(setting::kRecord.key())) settings.record = keywords[setting::kRecord.key()].text();
    return settings;
  }
};

ScanRequest checked_request(const std::optional<Path>& rig_file, const std::string& backend,
                            const Json& keywords) {
  std::vector<std::string> known = ScanSettings::keys();
  known.push_back(setting::kRecord.key());
  require_keywords(keywords, known);
  ScanRequest request{rig_file, backend_named(backend), keywords};
  request.applied_to({}).validate();
  if (rig_file) read_rig(*rig_file);
  return request;
}

/// Calls `keep(cloud, report)` with what was scanned, also before it throws what cut the scan short.
void scan_and_keep(const ScanRequest& request, const std::function<ScanDevices()>& open,
                   const py::function& keep) {
  PointCloud cloud;
  ScanStatus status;
  std::string name;
  Json report;
  const auto scan = [&](const Progress& progress) {
    ScanDevices devices = open();
    // A ScanCloud's points are copied once, into the cloud that Python holds.
    devices.copy_bytes_per_point =
        2 * sizeof(Eigen::Vector3f) + 2 * sizeof(float) + sizeof(GridIndex) + sizeof(Rgb);
    name = devices.source->info().name;
    const ScanSettings settings = request.applied_to(ScanSettings::for_source(devices.source->info()));
    const ScanSetup setup =
        prepare_scan(devices, settings, choose_backend(request.backend, workload_of(devices, settings)));
    Scanner scanner(setup);
    while (!scanner.wait_for(kSignalInterval)) {
      if (progress.cancelled()) scanner.stop();
    }
    status = scanner.status();
    if (std::optional<std::string> loss = loss_warning(status)) status.warnings.push_back(std::move(*loss));
    cloud = to_point_cloud(*setup.cloud);
    report = scan_summary(status, *setup.backend).set("warnings", Json::array_of(status.warnings));
  };
  const auto hand_over = [&] {
    if (!cloud.empty()) keep(SharedCloud::of(std::move(cloud)), report);
  };
  try {
    interruptibly(scan);
  } catch (const py::error_already_set&) {
    hand_over();
    throw;
  }
  hand_over();
  warn_python(status.warnings);
  require_points(status, name);
}

void scan_arrays(const ScanRequest& request, const std::vector<py::buffer>& frames,
                 const std::string& format_name, const std::vector<double>& positions,
                 const py::function& keep) {
  const std::optional<PixelFormat> format = pixel_format_named(format_name);
  if (!format) throw UsageError(fmt::format("'{}' is no pixel format that can be scanned", format_name));
  std::vector<py::buffer_info> held;
  std::vector<ImageView> images;
  for (const py::buffer& frame : frames)
    images.push_back(image_in(held.emplace_back(frame.request()), *format));
  const auto open = [&] {
    ScanDevices devices{.source = std::make_shared<ArraySource>(images, positions)};
    if (request.applied_to({}).drive_stage)
      throw UsageError("frames that were already taken cannot drive a stage");
    if (request.rig_file) {
      devices.rig = read_rig(*request.rig_file);
      devices.rig_name = request.rig_file->string();
    }
    return devices;
  };
  scan_and_keep(request, open, keep);
}

}  // namespace

void define_scanning(py::module_& module) {
  py::class_<ScanRequest>(module, "ScanRequest")
      .def(py::init(&checked_request))
      .def("scan_arrays", &scan_arrays)
      .def("scan_source", [](const ScanRequest& self, const Path& source, const py::function& keep) {
        scan_and_keep(
            self, [&] { return open_devices(source.string(), self.rig_file, self.applied_to({})); }, keep);
      });
}

}  // namespace sheetlight::python

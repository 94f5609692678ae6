#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/points_in_memory.hpp"
#include "core/cloud/read_settings.hpp"
#include "core/geometry/pose_json.hpp"
#include "jobs/prepare/open_cloud.hpp"
#include "jobs/prepare/prepare.hpp"
#include "sdk/python/native/native.hpp"

namespace sheetlight::python {
namespace {

/// One of a cloud's attributes, as a read-only buffer that keeps the cloud alive.
struct CloudAttribute {
  SharedCloud owner;
  const void* data = nullptr;
  std::string format;
  py::ssize_t item_bytes = 0;
  std::vector<py::ssize_t> shape;
  std::vector<py::ssize_t> strides;

  [[nodiscard]] py::buffer_info buffer() const {
    return {const_cast<void*>(data), item_bytes, format, std::ssize(shape), shape, strides, true};
  }
};

/// `width` numbers from `offset_bytes` in each entry.
template <class Number, class Entry>
CloudAttribute attribute_of(const SharedCloud& owner, const std::vector<Entry>& entries, int width = 1,
                            std::size_t offset_bytes = 0) {
  // An empty buffer needs an address too.
  const void* first = entries.empty() ? static_cast<const void*>(&entries)
                                      : reinterpret_cast<const char*>(entries.data()) + offset_bytes;
  CloudAttribute attribute{
      owner,          first, py::format_descriptor<Number>::format(), sizeof(Number), {std::ssize(entries)},
      {sizeof(Entry)}};
  if (width > 1) {
    attribute.shape.push_back(width);
    attribute.strides.push_back(sizeof(Number));
  }
  return attribute;
}

CloudAttribute attribute_named(const SharedCloud& owner, const std::string& name) {
  const PointCloud& cloud = *owner.cloud;
  if (name == "points") return attribute_of<float>(owner, cloud.points_mm, 3);
  if (name == "normals") return attribute_of<float>(owner, cloud.normals, 3);
  if (name == "colours") return attribute_of<std::uint8_t>(owner, cloud.colours, 3);
  if (name == "intensity") return attribute_of<float>(owner, cloud.intensity);
  if (name == "confidence") return attribute_of<float>(owner, cloud.confidence);
  if (name == "deviation") return attribute_of<float>(owner, cloud.deviation_mm);
  if (name == "frames") return attribute_of<std::uint64_t>(owner, cloud.grid, 1, offsetof(GridIndex, frame));
  if (name == "columns")
    return attribute_of<std::uint16_t>(owner, cloud.grid, 1, offsetof(GridIndex, column));
  if (name == "faces") return attribute_of<std::uint32_t>(owner, cloud.faces, 3);
  throw py::key_error(name);
}

SharedCloud with_warnings(LoadedCloud&& loaded) {
  warn_python(loaded.warnings);
  return {std::make_shared<const PointCloud>(std::move(loaded.cloud)), loaded.exact_points_mm};
}

/// `points` is contiguous float32 or float64, and `faces` contiguous int64; both are N x 3.
SharedCloud cloud_from_arrays(const py::buffer& points, const py::buffer& faces,
                              const std::optional<std::array<double, 3>>& up, const Json& keywords) {
  ReadOptions options;
  apply_keywords(keywords, bind_height_settings(options));
  const py::buffer_info places = points.request();
  const py::buffer_info corners = faces.request();
  PointsInMemory memory{
      .first_x = places.ptr,
      .count = static_cast<std::size_t>(places.size / 3),
      .stride_bytes = static_cast<std::size_t>(3 * places.itemsize),
      .doubles = places.itemsize == sizeof(double),
      .corners = {static_cast<const std::int64_t*>(corners.ptr), static_cast<std::size_t>(corners.size)}};
  if (up) memory.up = Eigen::Vector3d(up->data());
  return with_warnings(interruptibly([&](const Progress&) { return take_points(memory, options); }));
}

SharedCloud read_named_cloud(const Path& path, const Json& keywords) {
  ReadOptions options;
  apply_keywords(keywords, bind_table_settings(options) + bind_height_settings(options));
  return with_warnings(
      interruptibly([&](const Progress& progress) { return open_cloud(path, options, progress); }));
}

/// Lets `job(workpiece, progress)` change a copy of the cloud, and returns that with the job's report.
template <class Job>
std::pair<SharedCloud, Json> prepared(const SharedCloud& given, const Job& job) {
  Workpiece scan{.name = "the cloud"};
  Json report = interruptibly([&](const Progress& progress) -> Json {
    if (given.cloud->empty()) throw InputError(phrase("the cloud has no points"));
    scan.cloud = *given.cloud;
    return job(scan, progress);
  });
  report.set("warnings", Json::array_of(scan.warnings));
  warn_python(scan.warnings);
  return {SharedCloud::of(std::move(scan.cloud)), report};
}

template <class Options>
Options options_from(const Json& keywords) {
  Options options;
  apply_keywords(keywords, bind_settings(options));
  return options;
}

}  // namespace

void define_clouds(py::module_& module) {
  py::class_<CloudAttribute>(module, "Attribute", py::buffer_protocol())
      .def_buffer(&CloudAttribute::buffer)
      .def_readonly("owner", &CloudAttribute::owner);
  py::class_<SharedCloud>(module, "Cloud")
      .def("attribute", &attribute_named)
      .def("origin_mm", [](const SharedCloud& self) { return Json::array_of(self.cloud->origin_mm); })
      .def("facts", [](const SharedCloud& self) { return to_json(self.cloud->facts, self.cloud->origin_mm); })
      .def("write", [](const SharedCloud& self, const Path& path, bool ascii) {
        interruptibly([&](const Progress& progress) { write_cloud(path, *self.cloud, {ascii}, progress); });
      });
  module.def("from_arrays", &cloud_from_arrays);
  module.def("read", &read_named_cloud);
  module.def("clean", [](const SharedCloud& cloud, const Json& keywords) {
    const auto options = options_from<CleanOptions>(keywords);
    return prepared(cloud, [&](Workpiece& scan, const Progress& progress) {
      return Json::object({{"removed", to_json(clean_scan(scan, options, progress))}});
    });
  });
  module.def("align", [](const SharedCloud& moving, const SharedCloud& fixed, const Json& initial,
                         const Json& keywords) {
    auto options = options_from<AlignOptions>(keywords);
    if (!initial.is_null()) options.initial_fixed_from_moving = pose_from_json(initial);
    return prepared(moving, [&](Workpiece& scan, const Progress& progress) {
      return to_json(align_scan(scan, *fixed.cloud, "the fixed cloud", options, *brief_backend(), progress));
    });
  });
  module.def("merge", [](const SharedCloud& first, const std::vector<SharedCloud>& others) {
    return prepared(first, [&](Workpiece& merged, const Progress&) {
      for (const SharedCloud& other : others) merge_scan(merged, {"another cloud", *other.cloud});
      return Json::object();
    });
  });
  module.def("mesh", [](const SharedCloud& cloud, const Json& keywords) {
    const auto options = options_from<MeshOptions>(keywords);
    return prepared(cloud, [&](Workpiece& scan, const Progress& progress) {
      const MeshReport report = mesh_scan(scan, options, progress);
      return to_json(report.topology).set("method", report.on_grid ? "grid" : "poisson");
    });
  });
}

}  // namespace sheetlight::python

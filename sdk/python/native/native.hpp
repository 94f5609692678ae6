#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "core/base/binding.hpp"
#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"
#include "jobs/backends/choose_backend.hpp"

/// The extension module `sheetlight._native`. The package's Python files are its only callers, and
/// _native.pyi lists what it offers.
namespace sheetlight::python {

namespace py = pybind11;

/// Python never changes a cloud, so arrays and threads can share one.
struct SharedCloud {
  std::shared_ptr<const PointCloud> cloud;
  std::shared_ptr<const std::vector<Eigen::Vector3d>> exact_points_mm;  ///< As a LoadedCloud's.

  static SharedCloud of(PointCloud cloud) { return {std::make_shared<const PointCloud>(std::move(cloud))}; }
};

/// How soon Ctrl-C is noticed.
inline constexpr std::chrono::milliseconds kSignalInterval(50);

/// Returns `work(progress)`, which runs on another thread while this one releases the GIL. When a signal's
/// handler raises, the work is cancelled and that exception goes on.
template <class Work>
auto interruptibly(const Work& work) {
  std::stop_source stop;
  auto result = std::async(std::launch::async, [&] { return work(Progress({}, stop.get_token())); });
  for (bool interrupted = false;; interrupted = interrupted || PyErr_CheckSignals() != 0) {
    if (interrupted) stop.request_stop();
    const py::gil_scoped_release others_run;
    if (result.wait_for(kSignalInterval) == std::future_status::ready) break;
  }
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  return result.get();
}

/// Throws TypeError for a keyword that is not one of `known`.
void require_keywords(const Json& keywords, const std::vector<std::string>& known);
/// Sets each keyword's setting. Throws TypeError when there is none, and InputError for its value.
void apply_keywords(const Json& keywords, const Bindings& bindings);

/// "auto", "cpu" or "cuda".
BackendChoice backend_named(const std::string& name);
/// For work that a GPU would not speed up.
std::shared_ptr<Backend> brief_backend();

/// Issues each as a SheetlightWarning.
void warn_python(const std::vector<std::string>& warnings);

void define_clouds(py::module_& module);
void define_scanning(py::module_& module);
void define_calibrating(py::module_& module);
void define_measuring(py::module_& module);
void define_line(py::module_& module);

}  // namespace sheetlight::python

/// A Json is a dict, a list or a plain value in Python.
template <>
struct pybind11::detail::type_caster<sheetlight::Json> {
  PYBIND11_TYPE_CASTER(sheetlight::Json, const_name("Any"));

  bool load(handle source, bool /*convert*/) {
    const object text = module_::import("sheetlight._plain").attr("dumps")(source);
    value = sheetlight::Json::parse(text.cast<std::string>(), "the arguments");
    return true;
  }
  static handle cast(const sheetlight::Json& json, return_value_policy /*policy*/, handle /*parent*/) {
    return module_::import("json").attr("loads")(json.dump()).release();
  }
};

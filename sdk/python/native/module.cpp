#include <algorithm>

#include <fmt/format.h>

#include "sdk/python/native/native.hpp"

namespace sheetlight::python {
namespace {

py::object from_errors_module(const char* name) {
  return py::module_::import("sheetlight.errors").attr(name);
}

void raise_in_python(const char* type, const Error& error) {
  // A file's name need not be UTF-8.
  const py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
  PyErr_SetObject(from_errors_module(type).ptr(), message.ptr());
}

void translate_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const FileError& error) {
    raise_in_python("FileError", error);
  } catch (const InputError& error) {
    raise_in_python("InputError", error);
  } catch (const DeviceError& error) {
    raise_in_python("DeviceError", error);
  } catch (const UsageError& error) {
    raise_in_python("UsageError", error);
  } catch (const Error& error) {
    raise_in_python("Error", error);
  }
}

}  // namespace

void require_keywords(const Json& keywords, const std::vector<std::string>& known) {
  for (const std::string& key : keywords.keys()) {
    if (std::ranges::count(known, key) == 0)
      throw py::type_error(
          fmt::format("there is no setting '{}' here, only {}", key, fmt::join(known, ", ")));
  }
}

void apply_keywords(const Json& keywords, const Bindings& bindings) {
  std::vector<std::string> known;
  for (const Binding& binding : bindings) known.push_back(binding.setting().key());
  require_keywords(keywords, known);
  load_settings(keywords, bindings);
}

BackendChoice backend_named(const std::string& name) {
  if (name == "auto") return BackendChoice::Auto;
  if (name == "cpu") return BackendChoice::Cpu;
  if (name == "cuda") return BackendChoice::Cuda;
  throw UsageError(fmt::format("backend is '{}', but must be 'auto', 'cpu' or 'cuda'", name));
}

std::shared_ptr<Backend> brief_backend() { return choose_backend(BackendChoice::Auto, Workload::Brief); }

void warn_python(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    from_errors_module("_warn")(py::bytes(warning).attr("decode")("utf-8", "replace"));
}

}  // namespace sheetlight::python

PYBIND11_MODULE(_native, module) {
  namespace python = sheetlight::python;
  pybind11::register_local_exception_translator(python::translate_error);
  module.attr("version") = SHEETLIGHT_VERSION;
  python::define_clouds(module);
  python::define_scanning(module);
  python::define_calibrating(module);
  python::define_measuring(module);
  python::define_line(module);
}

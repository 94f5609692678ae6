#include "jobs/line/line.hpp"

#include "sdk/python/native/native.hpp"

namespace sheetlight::python {
namespace {

struct FollowedLine {
  explicit FollowedLine(LineSetup setup) : line(std::move(setup)), results(line.follow()) {}

  /// Null when none came within the interval.
  Json next_part() {
    std::shared_ptr<const PartResult> part;
    {
      const py::gil_scoped_release others_run;
      part = results->next(kSignalInterval);
    }
    warn_python(line.take_warnings());
    if (const std::int64_t lost = results->lost(); lost > 0) {
      results->forget_losses();
      warn_python(
          {phrase("{} results were not fetched in time; the history and the counts have them", lost)});
    }
    return part ? to_json(*part) : Json();
  }

  /// Throws the cause of a fault that will not pass by itself.
  [[nodiscard]] bool more_can_come() const {
    const LineStatus status = line.status();
    if (status.busy() || results->waiting() > 0) return true;
    if (status.failure) std::rethrow_exception(status.failure);
    return false;
  }

  [[nodiscard]] Json status() const {
    const LineStatus now = line.status();
    return Json::object({{"state", name_of(now.state)},
                         {"fault", now.fault},
                         {"job", now.job},
                         {"parts", to_json(now.parts)}});
  }

  Line line;
  std::shared_ptr<ResultQueue> results;
};

std::unique_ptr<FollowedLine> open_line(const Path& job, const std::optional<Path>& history,
                                        const std::optional<Path>& log, const std::string& operator_name,
                                        const std::string& backend) {
  return interruptibly([&](const Progress&) {
    return std::make_unique<FollowedLine>(
        LineSetup{.job = read_job(job),
                  .backend = choose_backend(backend_named(backend)),
                  .records = {.history = history.value_or(history_beside(job)),
                              .log = log.value_or(Path()),
                              .operator_name = operator_name}});
  });
}

}  // namespace

void define_line(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> others_run;
  py::class_<FollowedLine>(module, "Line")
      .def(py::init(&open_line))
      .def(
          "start", [](FollowedLine& self) { self.line.start(); }, others_run)
      .def(
          "stop", [](FollowedLine& self) { self.line.stop(); }, others_run)
      .def(
          "finish", [](FollowedLine& self) { self.line.finish(); }, others_run)
      .def("give_serial",
           [](FollowedLine& self, const std::string& serial) { self.line.give_serial(serial); })
      .def("next_part", &FollowedLine::next_part)
      .def("more_can_come", &FollowedLine::more_can_come)
      .def("status", &FollowedLine::status);
}

}  // namespace sheetlight::python

#include <chrono>

#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/cli/named_files.hpp"
#include "app/cli/scan_arguments.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/line/plc/plc_link.hpp"

namespace sheetlight::cli {
namespace {

class RunLine final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("--plan", "PLAN", plan_, "What to measure and accept");
    arguments.add("--job", "FILE", job_file_, "Run this job, in place of SOURCE and --plan");
    arguments.add("--save-job", "FILE", saved_job_, "Write all this as a job, and do not run it");
    arguments.add(Binding{setting::kJobsFolder, setup_.jobs_folder});
    arguments.flag("--resume", resume_, "Begin with the job and in the state that the history last noted");
    arguments.add("--csv", "LOG", setup_.records.log, "Add a row for each part to this table")
        .group("Records");
    arguments.add(Bindings{{setting::kResults, setup_.records.history},
                           {setting::kRejectsBudget, setup_.records.rejects_mb}},
                  "Records");
    arguments.add("--operator", "NAME", setup_.records.operator_name, "Who runs the line").group("Records");
    arguments.add(bind_line(variables_), "Parts", &given_);
    arguments.add(bind_settings(plc_), "PLC");
    scan_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const std::stop_token interruption = context.interruption();
    setup_.paced = plc_.any();
    setup_.job = job_file_ ? job_from_file() : job_from_options();
    require_spared(setup_.job.plan, context);
    require_spared(setup_.job.settings, context);
    context.require_spared("the source", setup_.job.source);
    if (saved_job_) {
      std::error_code absent;
      if (std::filesystem::exists(*saved_job_, absent))
        Json::read(*saved_job_).require_format(kJobFormat, kJobVersion);
      setup_.job.name = saved_job_->stem().string();
      write_job(*saved_job_, setup_.job);
      return {Json::object({{"job", saved_job_->string()}}),
              fmt::format("Wrote the job {}", saved_job_->string())};
    }
    if (job_file_ && setup_.records.history.empty()) setup_.records.history = history_beside(*job_file_);
    if (resume_ && setup_.records.history.empty()) throw UsageError("--resume needs --job or --results");
    if (!setup_.jobs_folder.empty() && !std::filesystem::is_directory(setup_.jobs_folder))
      throw FileError(
          fmt::format("{} is no folder; --jobs names the folder of the jobs", setup_.jobs_folder.string()));
    const bool from_files = !names_camera(setup_.job.source) && !plc_.any();
    setup_.backend = context.backend(setup_.devices ? workload_of(*setup_.devices, setup_.job.settings)
                                                    : Workload::Sustained);

    Line line(std::move(setup_));
    const std::shared_ptr<ResultQueue> results = line.follow();
    std::optional<PlcLink> link(std::in_place, line, plc_);
    if (plc_.any()) context.note("Listening: " + link->places());
    if (resume_) line.resume();
    if (!plc_.any()) line.start();
    LineStatus status = line.status();
    for (; !interruption.stop_requested() && (plc_.any() || status.busy()); status = line.status()) {
      // Nobody stands by a replay to make room on the disk.
      if (from_files && status.failure) break;
      if (status.fault != fault_ && (plc_.any() || status.resumes || status.fault.empty())) {
        fault_ = status.fault;
        context.note(fault_.empty() ? "The fault is gone." : "Fault: " + fault_);
      }
      tell(line, *results, context, std::chrono::milliseconds(50));
    }
    link.reset();
    line.finish();
    tell(line, *results, context, {});
    if (status.failure && !interruption.stop_requested()) std::rethrow_exception(status.failure);
    return conclude(line.status(), interruption.stop_requested(), context);
  }

 private:
  void apply_options(Job& job, ScanSettings defaults) const {
    load_settings(given_, bind_line(job));
    job.settings = scan_.applied_to(std::move(defaults));
    job.settings.source.paced = setup_.paced;
    // A stage that is given no way to go is there for its output.
    if (job.reject.on_stage() && job.settings.stage.travel == 0) job.settings.drive_stage = false;
    if (scan_.rig_file()) job.rig = read_rig(*scan_.rig_file());
    job.validate();
  }

  [[nodiscard]] Job job_from_file() const {
    if (plan_ || scan_.names_source())
      throw UsageError("--job holds the source and the plan; leave SOURCE and --plan out");
    if (given_.has(setting::kNextSerial.key()) && !saved_job_)
      throw UsageError("--job keeps its own serial counter; change it with --save-job");
    Job job = read_job(*job_file_);
    apply_options(job, job.settings);
    return job;
  }

  Job job_from_options() {
    if (!plan_ || !scan_.names_source()) throw UsageError("name a SOURCE and give --plan, or give --job");
    Job job{.source = scan_.source_name(), .plan = read_plan(*plan_)};
    job.name = job.plan.name;
    apply_options(job, {});
    // A job for a camera can be written without one; any other source may bring settings of its own.
    if (saved_job_ && names_camera(job.source)) return job;
    setup_.devices = open_job_devices(job);
    if (scan_.rig_file()) setup_.devices->rig_name = scan_.rig_file()->string();
    apply_options(job, ScanSettings::for_source(setup_.devices->source->info()));
    return job;
  }

  /// The context keeps each warning for the JSON, so a line that runs for months gives it only so many.
  void tell(Line& line, ResultQueue& results, Context& context, Clock::duration patience) {
    constexpr std::size_t kMostKeptWarnings = 100;
    for (const std::string& warning : line.take_warnings())
      context.warnings().size() < kMostKeptWarnings ? context.warn(warning)
                                                    : context.note("warning: " + warning);
    for (auto part = results.next(patience); part; part = results.next()) {
      context.note(fmt::format(
          "Part {}{}: {}{}", part->number, part->trace.serial.empty() ? "" : " (" + part->trace.serial + ")",
          verdict_text(part->verdict), part->grounds.empty() ? "" : ": " + part->grounds));
    }
  }

  static Outcome conclude(const LineStatus& status, bool interrupted, Context& context) {
    const PartCounts& parts = status.parts;
    if (status.lost.total() > 0)
      context.warn(
          fmt::format("{} of {} frames were lost", status.lost.total(), status.frames + status.lost.total()));
    if (parts.seen() == 0 && status.frames > 0)
      context.warn("no part was seen; if there were any, lower --min-height or --min-area");
    return {.json = Json::object({{"parts", to_json(parts)},
                                  {"specks", status.specks},
                                  {"job", status.job},
                                  {"frames", Json::object({{"offered", status.frames + status.lost.total()},
                                                           {"processed", status.frames},
                                                           {"damaged", status.lost.damaged},
                                                           {"dropped", status.lost.dropped},
                                                           {"missing", status.lost.missing}})}}),
            .text = fmt::format("Parts: {} seen, {} passed, {} failed, {} invalid{}", parts.seen(),
                                parts.passed, parts.failed, parts.invalid,
                                status.specks > 0 ? fmt::format("; and {} specks", status.specks) : ""),
            .status =
                interrupted || parts.passed == parts.seen() ? ExitStatus::Done : ExitStatus::OutOfTolerance};
  }

  std::optional<Path> plan_;
  std::optional<Path> job_file_;
  std::optional<Path> saved_job_;
  bool resume_ = false;
  LineSetup setup_;
  Job variables_;
  Json given_ = Json::object();
  PlcOptions plc_;
  ScanArguments scan_;
  std::string fault_;
};

const Registration<RunLine> kRunLine("run", "Run a line: judge every part that passes, and tell the PLC");

}  // namespace
}  // namespace sheetlight::cli

#include "jobs/line/job.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/text.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight {
namespace {

bool source_is_path(const std::string& source) { return !names_camera(source) && !names_demo(source); }

}  // namespace

Bindings bind_settings(RejectOptions& options) {
  return {{setting::kRejectOutput, options.output},
          {setting::kRejectDistance, options.distance_mm},
          {setting::kRejectPulse, options.pulse_ms}};
}

Bindings bind_line(Job& job) {
  return bind_settings(job.parts) + bind_settings(job.reject) +
         Bindings{{setting::kNextSerial, job.next_serial}};
}

void Job::validate() const {
  settings.validate();
  parts.validate();
  RejectOptions checked = reject;
  validate_settings(bind_settings(checked));
  if (!plan.has_checks()) {
    throw InputError(phrase(
        "the plan of {} has no tolerances, so no part could fail; add limits to its measurements", name));
  }
  if (!next_serial.empty() && std::isdigit(static_cast<unsigned char>(next_serial.back())) == 0) {
    throw UsageError(phrase("the serial {} cannot count up", next_serial),
                     remedy("end {} in a digit", setting::kNextSerial));
  }
  if (reject.on_stage() && (split(reject.output, '/').size() != 2 || settings.stage.settings.port.empty())) {
    throw UsageError(
        remedy("{} on a stage is two commands with a slash between them, such as M8/M9, and needs {}",
               setting::kRejectOutput, setting::kStagePort));
  }
  if (parts.by == PartsBy::Signal && !reject.output.empty()) {
    throw UsageError(phrase("after a stop nothing measures the way to the reject output"),
                     remedy("leave {} out, and let the PLC act on the verdict", setting::kRejectOutput));
  }
  if (parts.by != PartsBy::Signal &&
      (!settings.further_sources.empty() || settings.all_lasers || settings.stage.lasers.size() > 1)) {
    throw UsageError(phrase("parts are cut from the stream of one laser"),
                     remedy("for several, give {}", SetTo{setting::kPartsBy, "signal"}));
  }
}

Job job_from_json(const Json& json, const Path& folder) {
  json.require_format(kJobFormat, kJobVersion);
  Job job{.name = json["name"].text(),
          .source = json["source"].text(),
          .settings = json.has("settings") ? ScanSettings::from_json(json["settings"]) : ScanSettings(),
          .plan = plan_from_json(json["plan"], folder)};
  if (source_is_path(job.source)) job.source = (folder / job.source).string();
  if (json.has("rig")) job.rig = rig_from_json(json["rig"]);
  const Bindings bindings = bind_line(job);
  std::vector<std::string> known{"format", "version", "name", "source", "settings", "rig", "plan"};
  for (const Binding& binding : bindings) known.push_back(binding.setting().key());
  for (const std::string& key : json.keys()) {
    if (std::ranges::count(known, key) == 0)
      json[key].reject(phrase("left out, since a job has no such key"));
  }
  load_settings(json, bindings);
  return job;
}

Job read_job(const Path& path) {
  const Path file = std::filesystem::absolute(path);
  Job job = job_from_json(Json::read(path), file.parent_path());
  job.file = file;
  return job;
}

Json to_json(const Job& job, const Path& folder) {
  Job copy = job;
  Json json = Json::object(
      {{"format", kJobFormat},
       {"version", kJobVersion},
       {"name", job.name},
       {"source", source_is_path(job.source) ? std::filesystem::absolute(job.source).string() : job.source}});
  json.add_missing(save_settings(bind_line(copy))).set("settings", job.settings.json());
  if (job.rig) json.set("rig", to_json(*job.rig));
  return json.set("plan", to_json(job.plan, folder));
}

void write_job(const Path& path, const Job& job) {
  to_json(job, std::filesystem::absolute(path).parent_path()).write(path);
}

ScanDevices open_job_devices(const Job& job) {
  ScanSettings settings = job.settings;
  if (job.reject.on_stage()) {
    const std::vector<std::string_view> commands = split(job.reject.output, '/');
    settings.stage.settings.output =
        LaserSwitch{std::string(trim(commands[0])), std::string(trim(commands[1]))};
  }
  ScanDevices devices = open_devices_for({.rig = job.rig}, job.source, settings);
  if (job.reject.on_stage() && !devices.stage) devices.stage = open_stage(settings.stage.settings);
  return devices;
}

Path job_in_folder(const Path& folder, std::string_view name) {
  const bool plain = !name.empty() && name.front() != '.' && std::ranges::none_of(name, [](unsigned char c) {
    return c == '/' || c == '\\' || std::iscntrl(c) != 0;
  });
  if (!plain) throw InputError(phrase("a job's name is that of a file in the jobs folder, without any path"));
  const Path file = folder / (std::string(name) + (name.ends_with(kJobExtension) ? "" : kJobExtension));
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(file, unknown))
    throw InputError(phrase("the jobs folder has no {}", file.filename().string()));
  if (!std::filesystem::equivalent(std::filesystem::canonical(file, unknown).parent_path(), folder, unknown))
    throw InputError(phrase("{} is a link that leaves the jobs folder", file.filename().string()));
  return file;
}

Path history_beside(const Path& job_file) { return job_file.parent_path() / "history.sqlite"; }

}  // namespace sheetlight

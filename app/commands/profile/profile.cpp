#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "app/cli/scan_arguments.hpp"
#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/base/text.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_settings.hpp"
#include "core/cloud/height_map.hpp"
#include "core/measure/kinds/profile_kinds.hpp"
#include "core/profile_tools/sections.hpp"
#include "core/profile_tools/trace.hpp"
#include "jobs/profile/live_tools.hpp"

namespace sheetlight::cli {
namespace {

/// "gap_mm=1:2", of which either number may be left out.
ProfileLimit parse_profile_limit(const std::string& text, const ProfileShapeInfo& shape) {
  const std::size_t equals = text.find('=');
  ProfileLimit limit{equals == std::string::npos ? shape.quantities.data()
                                                 : shape.find(text.substr(0, equals))};
  if (limit.quantity == nullptr) {
    std::string keys;
    for (const ProfileQuantity& quantity : shape.quantities)
      keys.append(keys.empty() ? "" : ", ").append(quantity.key);
    throw UsageError("must begin with one of " + keys);
  }
  const std::vector<std::string_view> ends = split(std::string_view(text).substr(equals + 1), ':');
  if (ends.size() == 2) limit.min = parse_number(ends[0]), limit.max = parse_number(ends[1]);
  if ((!limit.min && !limit.max) || (!limit.min && !ends[0].empty()) || (!limit.max && !ends[1].empty()) ||
      (limit.min && limit.max && *limit.min > *limit.max))
    throw UsageError("must be KEY=MIN:MAX with the smaller first; either may be left out");
  return limit;
}

/// A range is a pair of numbers, which a flag writes as X0:X1.
Option add_with_colon(Arguments& arguments, const Binding& binding) {
  return arguments.add(binding).tidy([](std::string text) {
    std::ranges::replace(text, ':', ',');
    return text;
  });
}

std::string trace_text(const ProfileTrace& trace, const Measurement& result) {
  const Json& summary = result.values;
  std::string text;
  for (const ProfileQuantity& quantity : described(trace.shape).quantities) {
    if (!summary.has(quantity.key)) continue;
    text += fmt::format("{:<18} {:.4f} {}", quantity.label.text(), summary[quantity.key].number(),
                        quantity_unit(quantity.key));
    if (const ValueUncertainty* known = result.uncertainty(quantity.key))
      text += fmt::format("  (U {:.4f})", known->expanded());
    if (trace.profiles.size() > 1) {
      text += fmt::format(" (median; from {:.4f} to {:.4f})",
                          summary[fmt::format("lowest_{}", quantity.key)].number(),
                          summary[fmt::format("highest_{}", quantity.key)].number());
    }
    text += '\n';
  }
  return text + fmt::format("Found in {} of {} profiles, with {} stray points left out\n", trace.found(),
                            trace.profiles.size(), summary["strays"].integer());
}

void write_trace_csv(const Path& path, const ProfileTrace& trace) {
  const std::vector<ProfileQuantity>& quantities = described(trace.shape).quantities;
  AtomicFile file(path);
  file.write("frame,position,valid");
  for (const ProfileQuantity& quantity : quantities) file.write(fmt::format(",{}", quantity.key));
  for (const TracedProfile& each : trace.profiles) {
    file.write(fmt::format("\n{},{:.4f},{:d}", each.frame, each.position, each.reading.valid()));
    for (const ProfileQuantity& quantity : quantities) {
      const std::optional<double> value = each.reading[quantity.value];
      file.write(value ? fmt::format(",{:.4f}", *value) : ",");
    }
  }
  file.write("\n");
  file.commit();
}

class ProfileCommand final : public Command {
 public:
  explicit ProfileCommand(ProfileShape shape) : shape_(described(shape)), tool_{shape} {}

  void describe(Arguments& arguments) override {
    for (const Binding& binding : bind_settings(tool_)) add_with_colon(arguments, binding);
    if (tool_.shape == ProfileShape::Master)
      arguments.add(Binding{setting::kMasterProfile, master_}).required();
    arguments
        .custom("--limit", "KEY=MIN:MAX",
                fmt::format("Every profile must meet this, such as {}=1:2", shape_.quantities[0].key),
                [this](const std::string& text) { limits_.push_back(parse_profile_limit(text, shape_)); })
        .repeated();
    arguments.add("-o,--output", "FILE", output_, "Write each profile's values as CSV");
    for (const Binding& binding : bind_settings(sectioning_))
      add_with_colon(arguments, binding).group("Clouds");
    input_.describe(arguments);
    scan_.describe(arguments, "A table headed x,z, a cloud, or anything that `scan` takes");
  }

  Outcome run(Context& context) override {
    if (output_) require_writable(*output_);
    if (tool_.anchor_range_mm && !tool_.anchor) throw UsageError("--anchor-range needs --anchor");
    if (!master_.empty()) tool_.master = read_master_profile(master_, sectioning_);
    const ProfileTrace trace = names_cloud(scan_.source_name()) ? from_cloud(context) : from_source(context);
    if (output_) write_trace_csv(*output_, trace);

    Measurement summary{.values = summary_json(trace)};
    kinds::state_scatter(summary, trace);
    Json profiles = Json::array();
    for (const TracedProfile& each : trace.profiles) profiles.push(to_json(each, tool_.shape));
    Outcome outcome{Json(summary.values).set("profiles", profiles), trace_text(trace, summary)};
    if (trace.found() == 0)
      context.warn(fmt::format("no {} was found: {}; choose the place with --range", shape_.name,
                               trace.usual_failure()));
    if (!limits_.empty()) judge(trace, outcome);
    return outcome;
  }

 private:
  [[nodiscard]] bool names_cloud(const Path& path) const {
    const std::string extension = lower_extension(path);
    if (names_height_picture(path)) return input_.options.grid_mm || has_own_scale(path);
    return names_project_scan(path) || extension == kProjectExtension ||
           (std::ranges::count(cloud_extensions(), extension) > 0 &&
            !scan_.source_name().starts_with("gige:"));
  }

  ProfileTrace from_cloud(Context& context) {
    const Path path = scan_.source_name();
    OpenedCloud opened = open_cloud(path, input_.options, context.progress());
    opened.require_points(path);
    // That a table holds one profile is no news here.
    std::erase_if(opened.warnings,
                  [](const std::string& warning) { return warning.ends_with("one profile at y = 0"); });
    pass_on(opened.warnings, context);
    if (const auto& box_mm = scan_.variables().options.crop.box_mm)
      opened.cloud = crop(opened.cloud, box_from_corners(box_mm->data()));
    const Sections sections = Sections::of(opened.cloud, sectioning_);
    ProfileTrace trace = trace_sections(sections, tool_, context.progress());
    if (const auto skew_deg = trace.skew_deg()) {
      const Eigen::Vector3d along = std::cos(to_radians(*skew_deg)) * sections.along() +
                                    std::sin(to_radians(*skew_deg)) * sections.across();
      warn_of_skew(
          *skew_deg,
          fmt::format("cut square to it with --along {:.4f},{:.4f},{:.4f}", along.x(), along.y(), along.z()),
          context);
    }
    return trace;
  }

  ProfileTrace from_source(Context& context) {
    if (sectioning_.along || sectioning_.stretch_mm || sectioning_.every_mm)
      throw UsageError(
          "--along, --stretch and --every cut a cloud; a source's profiles are taken as they come");
    context.interruption();
    auto [devices, settings] = scan_.open();
    if (!knows_travel(devices, settings) && !needs_no_travel(settings, devices.source->info()))
      settings.options.still = true;
    ScanSetup setup = prepare_scan(devices, settings, context.backend(workload_of(devices, settings)));
    const bool still = needs_no_travel(settings, devices.source->info());
    LiveTools tools(*setup.rig, still, {tool_});
    std::deque<TracedProfile> profiles;  // which grows without a pause to copy
    setup.cloud = nullptr;
    setup.on_profile = [&](const Profile& profile) {
      profiles.push_back({profile.frame, profile.pose.position, tools.measure(profile)[0]});
    };
    Scanner scanner(setup);
    const std::stop_callback stop_on_interruption(context.interruption(), [&] { scanner.stop(); });
    while (!scanner.wait_for(std::chrono::milliseconds(100))) {
      const ScanStatus status = scanner.status();
      const auto expected = static_cast<double>(status.expected_frames.value_or(0));
      context.show_progress(fmt::format("{} profiles", status.processed),
                            expected > 0 ? static_cast<double>(status.offered()) / expected : -1);
    }
    const ScanStatus status = scanner.status();
    pass_on(status.warnings, context);
    if (status.failure && profiles.empty()) std::rethrow_exception(status.failure);
    if (status.failure) context.warn(fmt::format("the source ended early: {}", status.error));
    if (status.lost.total() > 0)
      context.warn(fmt::format("{} of {} frames were lost", status.lost.total(), status.offered()));
    incomplete_ = status.failure || status.lost.total() > 0;
    ProfileTrace trace{tool_.shape, {profiles.begin(), profiles.end()}};
    if (const auto skew_deg = trace.skew_deg();
        skew_deg && !still && setup.rig->motion && setup.rig->motion->type == MotionType::Linear)
      warn_of_skew(*skew_deg, "turn the part, or scan it and cut the cloud with --along", context);
    return trace;
  }

  void warn_of_skew(double skew_deg, const std::string& remedy, Context& context) const {
    context.warn(fmt::format("the {} runs {:.1f} degrees askew, which makes its widths {:.1f}% too large; {}",
                             shape_.name, std::abs(skew_deg), 100 / std::cos(to_radians(skew_deg)) - 100,
                             remedy));
  }

  void judge(const ProfileTrace& trace, Outcome& outcome) const {
    constexpr std::size_t kMostLines = 20;
    const std::vector<FailedStretch> stretches = failed_stretches(trace, limits_);
    Json failed = Json::array();
    for (const FailedStretch& stretch : stretches) {
      failed.push(to_json(stretch, trace));
      if (failed.size() <= kMostLines) outcome.text += stretch_text(stretch, trace) + '\n';
    }
    if (failed.size() > kMostLines)
      outcome.text += fmt::format("and {} more stretches\n", failed.size() - kMostLines);
    const bool unseen =
        incomplete_ || trace.profiles.empty() || std::ranges::any_of(limits_, [&](const ProfileLimit& limit) {
          return trace.values(limit.quantity->value).size() < trace.profiles.size();
        });
    const std::string_view verdict = !stretches.empty() ? "fail" : unseen ? "invalid" : "pass";
    outcome.json.set("verdict", verdict).set("pass", verdict == "pass").set("failed_along", failed);
    outcome.text += fmt::format("Verdict: {}{}\n", verdict,
                                verdict == "invalid" ? ", since not every value was seen" : "");
    if (verdict != "pass") outcome.status = ExitStatus::OutOfTolerance;
  }

  const ProfileShapeInfo& shape_;
  ProfileTool tool_;
  Sectioning sectioning_;
  Path master_;
  std::vector<ProfileLimit> limits_;
  std::optional<Path> output_;
  bool incomplete_ = false;
  CloudInput input_;
  ScanArguments scan_;
};

struct ProfileRegistrations {
  ProfileRegistrations() {
    for (const ProfileShapeInfo& shape : profile_shapes_described())
      Registration<ProfileCommand>(fmt::format("profile {}", shape.name), shape.summary.text(), shape.shape);
  }
};

const GroupRegistration kProfileGroup("profile", "Measure every profile of a table, a source or a cloud");
const ProfileRegistrations kProfileCommands;

}  // namespace
}  // namespace sheetlight::cli

#include "core/measure/kinds/profile_kinds.hpp"

#include <algorithm>
#include <deque>
#include <functional>

#include "core/base/quantile.hpp"
#include "core/profile_tools/scatter.hpp"
#include "core/profile_tools/sections.hpp"

namespace sheetlight::kinds {
namespace {

constexpr std::string_view kFailedAlongKey = "failed_along";

Bindings profile_kind_settings(MeasureRequest& request) {
  ProfileTool& tool = request.profile.tool;
  tool.shape = *profile_shape_of(*request.kind);
  Bindings bindings = bind_settings(tool) + bind_settings(request.profile.sectioning);
  if (tool.shape == ProfileShape::Master) bindings.emplace_back(setting::kMasterProfile, request.reference);
  return bindings;
}

/// A section that shows under half of the usual points cannot tell that the shape is missing. At the ends of
/// a cloud it is only the scan's ragged border, and is left out unless a stretch was asked for.
void set_aside_unseen(ProfileTrace& trace, bool keep_ends, Measurement& result) {
  std::vector<std::uint32_t> counts;
  for (const TracedProfile& each : trace.profiles) counts.push_back(each.reading.points);
  const std::uint32_t usual = median(counts);
  const auto seen = [&](const TracedProfile& each) {
    return each.reading.valid() || 2 * each.reading.points > usual;
  };
  const auto whole = [&](const TracedProfile& each) { return 2 * each.reading.points > usual; };
  std::vector<TracedProfile>& profiles = trace.profiles;
  if (!keep_ends) {
    profiles.erase(std::find_if(profiles.rbegin(), profiles.rend(), whole).base(), profiles.end());
    profiles.erase(profiles.begin(), std::ranges::find_if(profiles, whole));
    if (profiles.size() < counts.size())
      result.warnings.push_back(
          phrase("{} ragged sections at the ends were left out", counts.size() - profiles.size()));
  }
  const auto unseen = std::ranges::find_if_not(profiles, seen);
  if (unseen == profiles.end()) return;
  const double first_mm = unseen->position;
  const std::size_t count = std::erase_if(profiles, std::not_fn(seen));

  std::vector<std::string_view> keys{kFoundKey};
  for (const ProfileQuantity& quantity : described(trace.shape).quantities) keys.push_back(quantity.key);
  result.doubts.push_back(
      {phrase("{} sections were not seen, the first at {:.1f} along the travel", count, first_mm), keys});
  result.warnings.push_back(result.doubts.back().why);
}

Measurement measure_profiles(const MeasureInput& input) {
  const Sectioning& sectioning = input.request.profile.sectioning;
  const Sections sections(input.cloud, sectioning, input.origin_mm, !input.corners_mm.empty());
  ProfileTrace trace = trace_sections(sections, profile_tool_of(input.request), input.progress);
  if (trace.found() == 0) return Measurement::failed(trace.usual_failure());
  Measurement result;
  set_aside_unseen(trace, sectioning.stretch_mm.has_value(), result);
  if (trace.found() == 0) return Measurement::failed(trace.usual_failure());
  result.values = summary_json(trace);
  state_scatter(result, trace);
  for (const ProfileQuantity& quantity : described(trace.shape).quantities) {
    const std::size_t seen = trace.values(quantity.value).size();
    if (seen == 0 || seen == trace.found()) continue;
    result.doubts.push_back(
        {phrase("{} was not seen in {} sections", quantity.label.text(), trace.found() - seen),
         {quantity.key}});
  }
  if (const auto skew_deg = trace.skew_deg()) {
    result.warnings.push_back(
        phrase("it runs {:.1f} degrees askew, which makes its widths too large; turn {} with it",
               std::abs(*skew_deg), setting::kAlong));
  }
  // A place for each section, so that the line also leads through those in which nothing was found.
  const ProfileReading* last = &std::ranges::find_if(trace.profiles, [](const TracedProfile& each) {
                                  return each.reading.valid();
                                })->reading;
  Polyline& course = result.outlines_mm.emplace_back();
  for (const TracedProfile& each : trace.profiles) {
    if (each.reading.valid()) last = &each.reading;
    course.emplace_back(sections.place_mm(each.frame, (*last)[ProfileValue::X].value_or(0),
                                          (*last)[ProfileValue::Z].value_or(0)) -
                        input.origin_mm);
  }
  result.label_mm = course[course.size() / 2];
  result.trace = std::make_shared<const ProfileTrace>(std::move(trace));
  return result;
}

std::vector<MeasureKind> describe_profile_kinds() {
  static std::deque<std::string> names;  // which the kinds refer to
  std::vector<MeasureKind> kinds;
  for (const ProfileShapeInfo& shape : profile_shapes_described()) {
    MeasureKind kind{.name = names.emplace_back(fmt::format("profile {}", shape.name)),
                     .label = shape.label,
                     .summary = shape.summary,
                     .is_tool = false,
                     .settings = profile_kind_settings,
                     .fit = measure_profiles};
    for (const ProfileQuantity& quantity : shape.quantities) {
      kind.quantities.push_back({.key = quantity.key,
                                 .label = quantity.label,
                                 .role = quantity.is_error ? Quantity::Role::Error : Quantity::Role::Size,
                                 .extremes = {names.emplace_back(fmt::format("lowest_{}", quantity.key)),
                                              names.emplace_back(fmt::format("highest_{}", quantity.key))}});
    }
    kind.quantities.push_back({kFoundKey, Words("Found"), Quantity::Role::Share});
    kinds.push_back(std::move(kind));
  }
  return kinds;
}

}  // namespace

std::span<const MeasureKind> profile_tools() {
  static const std::vector<MeasureKind> kinds = describe_profile_kinds();
  return kinds;
}

const MeasureKind& profile_tool(ProfileShape shape) {
  return profile_tools()[static_cast<std::size_t>(shape)];
}

std::optional<ProfileShape> profile_shape_of(const MeasureKind& kind) {
  if (kind.fit != measure_profiles) return std::nullopt;
  return static_cast<ProfileShape>(&kind - profile_tools().data());
}

ProfileTool profile_tool_of(const MeasureRequest& request) {
  ProfileTool tool = request.profile.tool;
  tool.shape = *profile_shape_of(*request.kind);
  if (tool.shape == ProfileShape::Master)
    tool.master = read_master_profile(request.reference, request.profile.sectioning);
  return tool;
}

void state_scatter(Measurement& result, const ProfileTrace& trace) {
  for (const ProfileQuantity& quantity : described(trace.shape).quantities) {
    const std::optional<ProfileScatter> scatter = scatter_of(trace, quantity.value);
    if (!scatter) continue;
    result.state({std::string(quantity.key), scatter->median, scatter->bias});
    for (const char* extreme : {"lowest", "highest"})
      result.state({fmt::format("{}_{}", extreme, quantity.key), scatter->each, scatter->bias});
  }
}

void locate_failures(Measurement& measurement, std::span<const ProfileLimit> limits) {
  const ProfileTrace& trace = *measurement.trace;
  const Polyline& course = measurement.outlines_mm.at(0);
  measurement.label_mm = course[course.size() / 2];
  Json failed = Json::array();
  std::size_t longest = 0;
  for (const FailedStretch& stretch : failed_stretches(trace, limits)) {
    failed.push(to_json(stretch, trace).set("text", stretch_text(stretch, trace)));
    if (stretch.last - stretch.first < longest) continue;
    longest = stretch.last - stretch.first + 1;
    measurement.label_mm = course[stretch.worst];
  }
  measurement.values.set(kFailedAlongKey, failed);
}

std::vector<std::string> failure_places(const Measurement& measurement) {
  constexpr std::size_t kMostToldStretches = 5;
  if (!measurement.values.has(kFailedAlongKey)) return {};
  const std::vector<Json> stretches = measurement.values[kFailedAlongKey].items();
  std::vector<std::string> lines;
  for (const Json& stretch : std::span(stretches).first(std::min(stretches.size(), kMostToldStretches)))
    lines.push_back(stretch["text"].text());
  if (stretches.size() > lines.size())
    lines.push_back(phrase("and in {} more stretches", stretches.size() - lines.size()));
  return lines;
}

}  // namespace sheetlight::kinds

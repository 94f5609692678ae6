#include "core/profile_tools/trace.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "core/base/parallel.hpp"
#include "core/base/quantile.hpp"
#include "core/profile_tools/gauge.hpp"
#include "core/profile_tools/scatter.hpp"
#include "core/profile_tools/sections.hpp"

namespace sheetlight {

std::size_t ProfileTrace::found() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(profiles, [](const TracedProfile& each) { return each.reading.valid(); }));
}

std::vector<double> ProfileTrace::values(ProfileValue value) const {
  std::vector<double> numbers;
  for (const TracedProfile& each : profiles) {
    if (const auto number = each.reading[value]) numbers.push_back(*number);
  }
  return numbers;
}

std::string ProfileTrace::usual_failure() const {
  if (profiles.empty()) return phrase("there are no profiles");
  std::map<std::string, std::size_t> counts;
  for (const TracedProfile& each : profiles) {
    if (!each.reading.valid()) ++counts[each.reading.failure.text()];
  }
  return counts.empty()
             ? ""
             : std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

std::optional<double> ProfileTrace::skew_deg() const {
  constexpr double kLeastSlope = 0.063;  // 3.6 degrees
  constexpr std::size_t kFewestSlopes = 8;
  constexpr double kSteadyShare = 0.25;  // of the slope, within which half of the trials lie
  const bool has_widths =
      shape == ProfileShape::Groove || shape == ProfileShape::Gap || shape == ProfileShape::Bead;
  std::vector<double> slopes;
  for (std::size_t i = 0, half = profiles.size() / 2; i < half && has_widths; ++i) {
    const auto from = profiles[i].reading[ProfileValue::X];
    const auto to = profiles[i + half].reading[ProfileValue::X];
    const double travel = profiles[i + half].position - profiles[i].position;
    if (from && to && travel != 0) slopes.push_back((*to - *from) / travel);
  }
  if (slopes.size() < kFewestSlopes) return std::nullopt;
  const double slope = median(slopes);
  if (std::abs(slope) < kLeastSlope ||
      quantile(slopes, 0.75) - quantile(slopes, 0.25) > kSteadyShare * std::abs(slope))
    return std::nullopt;
  return std::atan(slope) * 180 / std::numbers::pi;
}

ProfileTrace trace_sections(const Sections& sections, const ProfileTool& tool, const Progress& progress) {
  constexpr std::size_t kSectionsAtOnce = 64;
  ProfileTrace trace{tool.shape, std::vector<TracedProfile>(sections.size())};
  parallel_ranges(sections.size(), kSectionsAtOnce, [&](std::size_t begin, std::size_t end) {
    progress.throw_if_cancelled();
    ProfileGauge gauge;
    for (std::size_t i = begin; i < end; ++i) {
      gauge.take(sections.points(i), sections.reaches_mm(i));
      trace.profiles[i] = {i, sections.position_mm(i), gauge.measure(tool)};
    }
  });
  const auto found =
      std::ranges::find_if(trace.profiles, [](const TracedProfile& each) { return each.reading.valid(); });
  if (found != trace.profiles.end() && trace.found() < kFewestScatteredProfiles)
    trace.tried_scatter = scatter_by_trial(sections.points(found->frame), tool);
  return trace;
}

Json summary_json(const ProfileTrace& trace) {
  Json json = Json::object();
  for (const ProfileQuantity& quantity : described(trace.shape).quantities) {
    const std::vector<double> values = trace.values(quantity.value);
    if (values.empty()) continue;
    json.set(quantity.key, median(values))
        .set(fmt::format("lowest_{}", quantity.key), std::ranges::min(values))
        .set(fmt::format("highest_{}", quantity.key), std::ranges::max(values));
  }
  std::int64_t strays = 0;
  for (const TracedProfile& each : trace.profiles) strays += each.reading.strays;
  const auto count = static_cast<double>(std::max<std::size_t>(trace.profiles.size(), 1));
  return json.set("found_percent", 100 * static_cast<double>(trace.found()) / count)
      .set("profile_count", trace.profiles.size())
      .set("strays", strays);
}

Json to_json(const TracedProfile& profile, ProfileShape shape) {
  Json json = Json::object(
      {{"frame", profile.frame}, {"position", profile.position}, {"valid", profile.reading.valid()}});
  if (!profile.reading.valid()) json.set("failure", profile.reading.failure.text());
  for (const ProfileQuantity& quantity : described(shape).quantities)
    json.set_if(quantity.key, profile.reading[quantity.value]);
  return json.set("points", profile.reading.points).set("strays", profile.reading.strays);
}

std::vector<FailedStretch> failed_stretches(const ProfileTrace& trace, std::span<const ProfileLimit> limits) {
  std::vector<FailedStretch> stretches;
  // `excess` is above 0 for a profile that has the fault.
  const auto collect = [&](const ProfileQuantity* quantity, const auto& excess) {
    double worst = 0;
    for (std::size_t i = 0; i < trace.profiles.size(); ++i) {
      const double here = excess(trace.profiles[i].reading);
      if (here > 0 && worst == 0) stretches.push_back({quantity, i, i, i});
      if (here > 0) stretches.back().last = i;
      if (here > worst) stretches.back().worst = i;
      worst = here > 0 ? std::max(worst, here) : 0;
    }
  };
  collect(nullptr, [](const ProfileReading& reading) { return reading.valid() ? 0.0 : 1.0; });
  for (const ProfileLimit& limit : limits) {
    collect(limit.quantity, [&](const ProfileReading& reading) {
      const std::optional<double> value = reading[limit.quantity->value];
      return value ? std::max(limit.min.value_or(*value) - *value, *value - limit.max.value_or(*value)) : 0.0;
    });
  }
  std::ranges::stable_sort(stretches, {}, &FailedStretch::first);
  return stretches;
}

Json to_json(const FailedStretch& stretch, const ProfileTrace& trace) {
  Json json = Json::object(
      {{"from", trace.profiles[stretch.first].position}, {"to", trace.profiles[stretch.last].position}});
  if (stretch.quantity == nullptr) return json;
  return json.set("quantity", stretch.quantity->key)
      .set_if("worst", trace.profiles[stretch.worst].reading[stretch.quantity->value]);
}

std::string stretch_text(const FailedStretch& stretch, const ProfileTrace& trace) {
  const double from = trace.profiles[stretch.first].position;
  const std::string where =
      stretch.first == stretch.last
          ? phrase("at {:.1f} along the travel", from)
          : phrase("from {:.1f} to {:.1f} along the travel", from, trace.profiles[stretch.last].position);
  const ProfileReading& worst = trace.profiles[stretch.worst].reading;
  if (stretch.quantity == nullptr) return phrase("not found {}, where {}", where, worst.failure.text());
  return phrase("{} reaches {:.3f} {}", stretch.quantity->label.text(),
                worst[stretch.quantity->value].value_or(0), where);
}

}  // namespace sheetlight

#include "core/inspect/records/html_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/base/html.hpp"
#include "core/inspect/records/report_figures.hpp"
#include "core/inspect/records/report_file.hpp"

namespace sheetlight {
namespace {

std::string rows_of(const ItemResult& result, std::size_t number) {
  const std::string name =
      fmt::format(R"(<td class="number">{}</td><td>{}</td>)", number, html_escaped(result.item.name));
  if (!result.measurement.ok()) {
    return fmt::format(
        R"(<tr class="{0}">{1}<td colspan="6">Not measured: {2}</td><td class="{0}">{3}</td></tr>)",
        name_of(result.verdict()), name, html_escaped(result.measurement.failure),
        verdict_text(result.verdict()));
  }
  std::string html;
  const auto add = [&](std::string_view quantity, const CheckResult* judged) {
    const CheckResult shown = judged != nullptr ? *judged : result.reading(quantity);
    const std::optional<double>& value = shown.value;
    const std::optional<double>& nominal = shown.check.nominal;
    const PartVerdict verdict =
        judged == nullptr ? PartVerdict::Pass : std::min(judged->verdict(), result.verdict());
    html += fmt::format(
        R"(<tr class="{0}">{1}<td>{2}</td><td class="number">{3}</td><td class="number">{4}</td>)"
        R"(<td class="number">{5}</td><td class="number">{6}</td><td class="number">{8}</td><td class="{0}">{7}</td></tr>)"
        "\n",
        name_of(verdict), html.empty() ? name : "<td></td><td></td>",
        html_escaped(result.item.kind().quantity(quantity).label.text()),
        value ? fmt::format("{} {}", value_text(quantity, *value), quantity_unit(quantity)) : "not seen",
        nominal ? value_text(quantity, *nominal) : "", judged != nullptr ? deviation_text(*judged) : "",
        judged != nullptr ? limits_text(judged->check) + (judged->check.guarded ? ", guarded" : "") : "",
        judged == nullptr              ? ""
        : verdict == PartVerdict::Pass ? "pass"
                                       : verdict_text(verdict),
        shown.uncertainty ? "&plusmn;" + uncertainty_text(*shown.uncertainty) : "");
  };
  if (result.checks.empty()) add(result.item.kind().quantities[0].key, nullptr);
  for (const CheckResult& judged : result.checks) add(judged.check.quantity, &judged);
  if (!result.measurement.method.empty())
    html += fmt::format(R"(<tr><td></td><td></td><td colspan="7" class="muted">Evaluated {}.</td></tr>)",
                        html_escaped(result.measurement.method));
  return html;
}

std::string uncertainty_note(const Inspection& inspection) {
  bool calibrated = false;
  bool guarded = false;
  for (const ItemResult& result : inspection.items) {
    for (const ValueUncertainty& each : result.measurement.uncertainties)
      calibrated |= each.calibration.has_value();
    guarded |= std::ranges::any_of(result.item.checks, &Tolerance::guarded);
  }
  return fmt::format(
      "<p class=\"muted\">Each uncertainty is expanded by 2, for about 95%. It covers the scan{}.{}</p>\n",
      calibrated ? " and the rig's calibration"
                 : ", and not the rig's calibration, whose uncertainty was not known",
      guarded
          ? " A guarded value passes or fails only when it lies farther than that from each limit, after ISO 14253-1."
          : "");
}

std::string facts(const Inspection& inspection, const Traceability& trace) {
  std::string placement = "not anchored";
  if (const auto& pose = inspection.pose) {
    placement = pose->found
                    ? fmt::format("{:.1f} mm and {:.1f}° from the plan's", pose->shift_mm, pose->turn_deg)
                    : "the part was not found";
  }
  const auto with_hash = [](const std::string& name, const std::string& hash) {
    return name.empty() || hash.empty() ? name + hash : fmt::format("{} ({})", name, hash);
  };
  const std::array<std::pair<const char*, std::string>, 10> entries{
      {{"Part number", inspection.drawing.part_number},
       {"Plan", with_hash(inspection.plan_name, inspection.plan_hash)},
       {"Revision", inspection.drawing.revision},
       {"Rig", with_hash(trace.rig_name, trace.rig_hash)},
       {"Serial", trace.serial},
       {"Rig last verified", trace.rig_verified},
       {"Operator", trace.operator_name},
       {"Scan", trace.source},
       {"Date", trace.date},
       {"Placement", placement}}};
  std::string html = "<table>";
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& [label, value] = entries[i];
    html += fmt::format("{}<th>{}</th><td>{}</td>{}", i % 2 == 0 ? "<tr>" : "", label,
                        value.empty() ? "&ndash;" : html_escaped(value), i % 2 == 0 ? "" : "</tr>\n");
  }
  return html + "</table>\n";
}

std::string sign_off(const Traceability& trace) {
  return fmt::format(
      R"(<table><tr><td class="blank" width="30%">{}</td><td class="head" width="4%"></td><td class="blank" width="30%"></td>)"
      R"(<td class="head" width="4%"></td><td class="blank" width="32%"></td></tr>)"
      R"(<tr><td class="signed">Inspected by</td><td class="signed"></td><td class="signed">Approved by</td>)"
      R"(<td class="signed"></td><td class="signed">Date and signature</td></tr></table>)"
      "\n",
      html_escaped(trace.operator_name));
}

}  // namespace

std::string html_report(const Inspection& inspection, const Traceability& trace, const PointCloud& cloud) {
  const bool passed = inspection.passed();
  const std::size_t count = inspection.items.size();
  const bool judged =
      !passed || std::ranges::any_of(inspection.items, [](const ItemResult& r) { return !r.checks.empty(); });
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
      "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\"><title>{0} {1}</title><style>{2}</style></head>\n"
      "<body><table><tr>{5}<td class=\"head\"><h1>{0}</h1><span class=\"muted\">Sheetlight inspection report: {4}</span></td>"
      "{3}</tr></table><p></p>\n",
      html_escaped(inspection.plan_name.empty() ? "Inspection" : inspection.plan_name),
      html_escaped(trace.serial), report_style(),
      judged ? fmt::format(R"(<td class="verdict" width="18%" bgcolor="{}">{}</td>)",
                           verdict_colour(inspection.verdict()), verdict_text(inspection.verdict()))
             : "",
      !judged                                        ? "no tolerances were set."
      : passed                                       ? "every measurement is in tolerance."
      : inspection.verdict() == PartVerdict::Invalid ? "the scan cannot tell whether the part is good."
                                                     : "the part is out of tolerance.",
      trace.logo_html.empty() ? "" : R"(<td class="head" width="23%">)" + trace.logo_html + "</td>");
  for (const Inspection* part : inspection.parts()) {
    const std::string grounds = html_escaped(grounds_text(*part, ", "));
    if (part->part_number > 0) {
      html +=
          fmt::format("<p><strong>Part {}</strong> at ({:.0f}, {:.0f}){}: {} {}</p>\n", part->part_number,
                      part->place_mm->x(), part->place_mm->y(), part == &inspection ? ", detailed below" : "",
                      verdict_text(part->verdict()), grounds);
    } else if (!grounds.empty()) {
      html += fmt::format("<p><strong>Why:</strong> {}.</p>\n", grounds);
    }
  }
  html += facts(inspection, trace);
  if (!cloud.empty()) html += "<h2>The scan</h2>" + report_figures(inspection, cloud);
  html +=
      R"(<h2>Measurements</h2><table><tr><th></th><th>Name</th><th>Quantity</th><th class="number">Measured</th>)"
      R"(<th class="number">Nominal</th><th class="number">Deviation</th><th class="number">Limits</th>)"
      R"(<th class="number">Uncertainty</th><th>Result</th></tr>)"
      "\n";
  std::string notes = uncertainty_note(inspection);
  for (std::size_t i = 0; i < count; ++i) {
    const ItemResult& result = inspection.items[i];
    html += rows_of(result, i + 1);
    for (const std::string& warning : result.measurement.warnings) {
      notes += fmt::format("<p class=\"muted\">{}: {}.</p>\n", html_escaped(result.item.name),
                           html_escaped(warning));
    }
  }
  return html + "</table>\n" + notes + sign_off(trace) + "</body></html>\n";
}

}  // namespace sheetlight

#include "core/inspect/records/html_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/base/encoding.hpp"
#include "core/fitting/tools.hpp"
#include "core/inspect/records/portrait.hpp"
#include "core/pictures/pictures.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/normals.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kStyle = R"(
body{font:15px/1.45 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:62rem;margin:2rem auto;padding:0 1rem;
print-color-adjust:exact;-webkit-print-color-adjust:exact}
h1{font-size:1.7rem;margin:0;overflow-wrap:anywhere}h2{font-size:1.1rem;margin:1.6rem 0 .5rem}
.verdict{float:right;font-size:2rem;font-weight:700;color:#fff;padding:.4rem 1.6rem;border-radius:.4rem;margin-left:1rem}
.verdict.pass{background:#1a7f45}.verdict.fail{background:#c62828}.verdict.invalid{background:#a05a00}.muted,th,figcaption{color:#5a6675}
table{border-collapse:collapse;width:100%;clear:both}
th,td{text-align:left;padding:.3rem .6rem;border-bottom:1px solid #dde2e8}th{font-weight:500}
.number{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}
tr.fail{background:#fdecec}tr.invalid{background:#fff4e0}td.invalid{color:#a05a00;font-weight:700}
td.pass{color:#1a7f45}td.fail{color:#c62828;font-weight:700}
figure{display:inline-block;width:49%;margin:.5% .5%;vertical-align:top;break-inside:avoid}figcaption{font-size:.85rem}
svg{font-family:inherit}
@media print{body{font-size:11px;margin:0;padding:0}}@page{margin:15mm}
)";

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\'': out += "&#39;"; break;
      default: out += c;
    }
  }
  return out;
}

const char* colour_of(const ItemResult& result) {
  if (!result.passed()) return result.verdict() == PartVerdict::Fail ? "#c62828" : "#a05a00";
  return result.checks.empty() ? "#2563b0" : "#1a7f45";
}

/// Each measurement's outline, and its number from the table in a disc that keeps clear of the others.
std::string marks(const Inspection& inspection, const Portrait& portrait) {
  constexpr double kDiscPx = 19;
  std::string lines;
  std::string discs;
  std::vector<Eigen::Vector2d> taken;
  for (std::size_t i = 0; i < inspection.items.size(); ++i) {
    const Measurement& measurement = inspection.items[i].measurement;
    const char* colour = colour_of(inspection.items[i]);
    for (const Polyline& outline : measurement.outlines_mm) {
      lines += fmt::format(R"(<polyline fill="none" stroke-width="3" stroke="{}" points=")", colour);
      for (const Eigen::Vector3d& point : outline) {
        const Eigen::Vector3d at = portrait.pixel_from_cloud * point;
        lines += fmt::format("{:.1f},{:.1f} ", at.x(), at.y());
      }
      lines += "\"/>";
    }
    if (!measurement.label_mm) continue;
    Eigen::Vector2d at = (portrait.pixel_from_cloud * *measurement.label_mm).head<2>();
    const auto crowded = [&](const Eigen::Vector2d& other) { return (other - at).norm() < 2 * kDiscPx; };
    while (at.norm() < 1e6 && std::ranges::any_of(taken, crowded)) at.x() += kDiscPx / 2;
    taken.push_back(at);
    discs += fmt::format(
        R"(<circle cx="{0:.0f}" cy="{1:.0f}" r="{2}" fill="{3}" stroke="#fff" stroke-width="2"/>)"
        R"(<text x="{0:.0f}" y="{1:.0f}" dy="8" fill="#fff" font-size="22" text-anchor="middle">{4}</text>)",
        at.x(), at.y(), kDiscPx, colour, i + 1);
  }
  for (const Finding& fault : inspection.faults) {
    const Eigen::Vector3d at = portrait.pixel_from_cloud * *fault.place_mm;
    lines += fmt::format(
        R"(<circle cx="{:.0f}" cy="{:.0f}" r="36" fill="none" stroke="#c62828" stroke-width="5"/>)", at.x(),
        at.y());
  }
  return lines + discs;
}

std::string figure(const Portrait& portrait, const std::string& overlay, const std::string& caption) {
  if (portrait.picture.empty()) return {};
  const int width = portrait.picture.width();
  const int height = portrait.picture.height();
  const double bar_mm = std::pow(10, std::floor(std::log10(width / 3.0 / portrait.pixels_per_mm)));
  return fmt::format(
      R"(<figure><svg viewBox="0 0 {0} {2}" role="img" aria-label="{3}">)"
      R"(<image width="{0}" height="{1}" href="data:image/png;base64,{4}"/>{5})"
      R"(<rect x="24" y="{6}" width="{7:.1f}" height="5"/><text x="{8:.0f}" y="{6}" dy="10" font-size="24">{9:g} mm</text>)"
      "</svg><figcaption>{3}</figcaption></figure>",
      width, height, height + 30, escaped(caption), to_base64(encode_png(portrait.picture.view())), overlay,
      height + 10, bar_mm * portrait.pixels_per_mm, 36 + bar_mm * portrait.pixels_per_mm, bar_mm);
}

std::string histogram_figure(const Comparison& comparison) {
  const DeviationHistogram& histogram = comparison.histogram;
  const double tallest = std::max(1.0, static_cast<double>(std::ranges::max(histogram.counts)));
  const double bar_px = 900 / static_cast<double>(histogram.counts.size());
  std::string svg =
      R"(<figure><svg viewBox="0 0 1000 560" role="img" aria-label="Histogram of the deviations">)";
  for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
    const double middle_mm = histogram.middle_mm(i);
    const double height_px = 480 * static_cast<double>(histogram.counts[i]) / tallest;
    svg += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)",
                       50 + bar_px * static_cast<double>(i), 510 - height_px, 0.9 * bar_px, height_px,
                       std::abs(middle_mm) <= comparison.tolerance_mm ? "#1a7f45" : "#c62828");
  }
  for (const int side : {-1, 0, 1}) {
    svg += fmt::format(R"(<text x="{}" y="545" font-size="24" text-anchor="middle">{:.2f}</text>)",
                       500 + 450 * side, 0.0 - side * histogram.lowest_mm);
  }
  return svg + fmt::format(
                   "</svg><figcaption>Deviation in mm: {:.1f}% within &plusmn;{:g} mm</figcaption></figure>",
                   100 * comparison.conforming_share(), comparison.tolerance_mm);
}

std::string pictures(const Inspection& inspection, const PointCloud& cloud) {
  const PointCloud sampled = cloud.faces.empty() ? PointCloud() : sample_faces(cloud, 500'000);
  const Points points = sampled.empty() ? cloud.points_mm : sampled.points_mm;
  PortraitOptions options;
  if (const PlaneFit plane = fit_plane(fitting::sample_of(points, 20'000)); plane.ok()) {
    options.up = outward_normal(cloud, plane.plane_mm(), plane.band_mm).value_or(plane.normal);
  }
  PortraitOptions oblique = options;
  oblique.tilt_deg = 45;
  oblique.turn_deg = -25;
  const Portrait above = draw_portrait(points, options);
  const Portrait aside = draw_portrait(points, oblique);
  std::string html =
      figure(above, marks(inspection, above), "From above, coloured by height. White was not seen.") +
      figure(aside, marks(inspection, aside), "From the front.");
  for (const ItemResult& result : inspection.items) {
    const auto& comparison = result.measurement.comparison;
    if (!comparison) continue;
    options.deviation_mm = comparison->deviation_mm;
    options.deviation_range_mm = 2 * comparison->tolerance_mm;
    if (options.deviation_mm.size() == cloud.size()) {
      html += figure(
          draw_portrait(cloud.points_mm, options), "",
          fmt::format("{0}: blue is {1:g} mm under the reference, and red {1:g} mm over. Grey did not count.",
                      result.item.name, options.deviation_range_mm));
    }
    html += histogram_figure(*comparison);
  }
  return html;
}

std::string rows_of(const ItemResult& result, std::size_t number) {
  const std::string name =
      fmt::format(R"(<td class="number">{}</td><td>{}</td>)", number, escaped(result.item.name));
  if (!result.measurement.ok()) {
    return fmt::format(
        R"(<tr class="{0}">{1}<td colspan="6">Not measured: {2}</td><td class="{0}">{3}</td></tr>)",
        name_of(result.verdict()), name, escaped(result.measurement.failure), verdict_text(result.verdict()));
  }
  std::string html;
  const auto add = [&](std::string_view quantity, const CheckResult* judged) {
    const auto value = judged != nullptr ? judged->value : result.measurement.quantity(quantity);
    const auto nominal = judged != nullptr ? judged->check.nominal : std::nullopt;
    const ValueUncertainty* known = result.measurement.uncertainty(quantity);
    const PartVerdict verdict =
        judged == nullptr ? PartVerdict::Pass : std::min(judged->verdict(), result.verdict());
    html += fmt::format(
        R"(<tr class="{0}">{1}<td>{2}</td><td class="number">{3}</td><td class="number">{4}</td>)"
        R"(<td class="number">{5}</td><td class="number">{6}</td><td class="number">{8}</td><td class="{0}">{7}</td></tr>)"
        "\n",
        name_of(verdict), html.empty() ? name : "<td></td><td></td>",
        escaped(result.item.kind().quantity(quantity).label.text()),
        value ? fmt::format("{} {}", value_text(quantity, *value), quantity_unit(quantity)) : "not seen",
        nominal ? value_text(quantity, *nominal) : "", judged != nullptr ? deviation_text(*judged) : "",
        judged != nullptr ? limits_text(judged->check) + (judged->check.guarded ? ", guarded" : "") : "",
        judged == nullptr              ? ""
        : verdict == PartVerdict::Pass ? "pass"
                                       : verdict_text(verdict),
        known != nullptr ? "&plusmn;" + uncertainty_text(*known) : "");
  };
  if (result.checks.empty()) add(result.item.kind().quantities[0].key, nullptr);
  for (const CheckResult& judged : result.checks) add(judged.check.quantity, &judged);
  if (!result.measurement.method.empty())
    html += fmt::format(R"(<tr><td></td><td></td><td colspan="7" class="muted">Evaluated {}.</td></tr>)",
                        escaped(result.measurement.method));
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
      "<p class=\"muted\">Each uncertainty is expanded by 2, for about 95%. It covers the scan's scatter{}.{}</p>\n",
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
  const std::array<std::pair<const char*, std::string>, 8> entries{{{"Serial", trace.serial},
                                                                    {"Rig", trace.rig_hash},
                                                                    {"Operator", trace.operator_name},
                                                                    {"Rig last verified", trace.rig_verified},
                                                                    {"Date", trace.date},
                                                                    {"Plan", inspection.plan_hash},
                                                                    {"Scan", trace.source},
                                                                    {"Placement", placement}}};
  std::string html = "<table>";
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& [label, value] = entries[i];
    html += fmt::format("{}<th>{}</th><td>{}</td>{}", i % 2 == 0 ? "<tr>" : "", label,
                        value.empty() ? "&ndash;" : escaped(value), i % 2 == 0 ? "" : "</tr>\n");
  }
  return html + "</table>\n";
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
      "<body>{3}<h1>{0}</h1><p class=\"muted\">Sheetlight inspection report: {4}</p>\n",
      escaped(inspection.plan_name), escaped(trace.serial), kStyle,
      judged ? fmt::format(R"(<div class="verdict {}">{}</div>)", name_of(inspection.verdict()),
                           verdict_text(inspection.verdict()))
             : "",
      !judged                                        ? "no tolerances were set."
      : passed                                       ? "every measurement is in tolerance."
      : inspection.verdict() == PartVerdict::Invalid ? "the scan cannot tell whether the part is good."
                                                     : "the part is out of tolerance.");
  for (const Inspection* part : inspection.parts()) {
    const std::string grounds = escaped(grounds_text(*part, ", "));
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
  if (!cloud.empty()) html += "<h2>The scan</h2>" + pictures(inspection, cloud);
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
      notes += fmt::format("<p class=\"muted\">{}: {}.</p>\n", escaped(result.item.name), escaped(warning));
    }
  }
  return html + "</table>\n" + notes + "</body></html>\n";
}

}  // namespace sheetlight

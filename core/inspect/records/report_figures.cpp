#include "core/inspect/records/report_figures.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "core/base/encoding.hpp"
#include "core/base/html.hpp"
#include "core/fitting/tools.hpp"
#include "core/inspect/records/portrait.hpp"
#include "core/pictures/pictures.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/normals.hpp"

namespace sheetlight {
namespace {

/// Two stand side by side on a page.
constexpr int kFigureWidthPx = 468;
constexpr const char* kUnjudgedColour = "#2563b0";

const char* colour_of(const ItemResult& result) {
  return result.passed() && result.checks.empty() ? kUnjudgedColour : verdict_colour(result.verdict());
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
        R"(<text x="{0:.0f}" y="{5:.0f}" fill="#fff" font-size="22" text-anchor="middle">{4}</text>)",
        at.x(), at.y(), kDiscPx, colour, i + 1, at.y() + 8);
  }
  for (const Finding& fault : inspection.faults) {
    const Eigen::Vector3d at = portrait.pixel_from_cloud * *fault.place_mm;
    lines += fmt::format(
        R"(<circle cx="{:.0f}" cy="{:.0f}" r="36" fill="none" stroke="#c62828" stroke-width="5"/>)", at.x(),
        at.y());
  }
  return lines + discs;
}

std::string marks_legend(const Inspection& inspection) {
  const auto entry = [](const char* colour, const char* symbol, const char* meaning) {
    return fmt::format(R"(<span style="color:{}">{}</span>&nbsp;{} &nbsp; )", colour, symbol, meaning);
  };
  constexpr const char* kDisc = "&#9679;";
  return R"(<p class="muted">Numbered as in the table below. &nbsp; )" +
         entry(verdict_colour(PartVerdict::Pass), kDisc, "In tolerance") +
         entry(verdict_colour(PartVerdict::Fail), kDisc, "Out of tolerance") +
         entry(verdict_colour(PartVerdict::Invalid), kDisc, "Not judged") +
         entry(kUnjudgedColour, kDisc, "No limits") +
         (inspection.faults.empty()
              ? ""
              : entry(verdict_colour(PartVerdict::Fail), "&#9711;", "Differs from the master")) +
         "</p>\n";
}

/// The scale of lengths at the left, and that of the colours at the right, in a strip below `top_px`.
std::string scales_of(const Portrait& portrait, int top_px, std::string_view quantity) {
  constexpr int kRampPx = 360;
  constexpr int kSteps = 36;
  const int width = portrait.picture.width();
  const double bar_mm = std::pow(10, std::floor(std::log10(width / 4.0 / portrait.pixels_per_mm)));
  std::string svg =
      fmt::format(R"(<rect x="24" y="{}" width="{:.1f}" height="6"/><text x="24" y="{}">{:g} mm</text>)",
                  top_px + 16, bar_mm * portrait.pixels_per_mm, top_px + 56, bar_mm);
  const int left = width - kRampPx - 50;
  for (int i = 0; i < kSteps; ++i) {
    const Rgb colour = portrait.colour_at((i + 0.5) / kSteps);
    svg += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="22" fill="#{:02x}{:02x}{:02x}"/>)",
                       left + i * kRampPx / kSteps, top_px + 6, kRampPx / kSteps + 1, colour.r, colour.g,
                       colour.b);
  }
  svg +=
      fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{}, mm</text>)", left - 14, top_px + 26, quantity);
  const double range_mm = portrait.highest_mm - portrait.lowest_mm;
  const int decimals =
      std::clamp(2 - static_cast<int>(std::floor(std::log10(std::max(range_mm, 1e-3)))), 0, 4);
  for (const double share : {0.0, 0.5, 1.0}) {
    svg += fmt::format(R"(<text x="{:.0f}" y="{}" text-anchor="middle">{:.{}f}</text>)",
                       left + share * kRampPx, top_px + 56, portrait.lowest_mm + share * range_mm, decimals);
  }
  return R"(<g font-size="24" fill="#1c2430">)" + svg + "</g>";
}

std::string figure(const Portrait& portrait, const std::string& overlay, std::string_view quantity,
                   const std::string& caption) {
  constexpr int kScalesPx = 66;
  if (portrait.picture.empty()) return {};
  const int width = portrait.picture.width();
  const int height = portrait.picture.height();
  return fmt::format(
      R"(<svg width="{0}" viewBox="0 0 {1} {3}" role="img" aria-label="{4}">)"
      R"(<image width="{1}" height="{2}" href="data:image/png;base64,{5}"/>{6}{7}</svg><br>{4})",
      kFigureWidthPx, width, height, height + kScalesPx, html_escaped(caption),
      to_base64(encode_png(portrait.picture.view())), overlay, scales_of(portrait, height, quantity));
}

std::string histogram_figure(const Comparison& comparison) {
  const DeviationHistogram& histogram = comparison.histogram;
  const double tallest = std::max(1.0, static_cast<double>(std::ranges::max(histogram.counts)));
  const double bar_px = 900 / static_cast<double>(histogram.counts.size());
  std::string svg = fmt::format(
      R"(<svg width="{}" viewBox="0 0 1000 560" role="img" aria-label="Histogram of the deviations">)",
      kFigureWidthPx);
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
  return svg +
         fmt::format(
             "</svg><br>Points by their deviation in mm. Green is within &plusmn;{1:g} mm: {0:.1f}% of the surface.",
             100 * comparison.conforming_share(), comparison.tolerance_mm);
}

std::vector<std::string> figures_of(const Inspection& inspection, const PointCloud& cloud) {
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
  std::vector<std::string> figures{
      figure(above, marks(inspection, above), "Height", "From above. White was not seen."),
      figure(aside, marks(inspection, aside), "Height", "From the front.")};
  for (const ItemResult& result : inspection.items) {
    const auto& comparison = result.measurement.comparison;
    if (!comparison) continue;
    options.deviation_mm = comparison->deviation_mm;
    options.deviation_range_mm = 2 * comparison->tolerance_mm;
    if (options.deviation_mm.size() == cloud.size()) {
      figures.push_back(
          figure(draw_portrait(cloud.points_mm, options), "", "Deviation",
                 result.item.name + ": blue is under the reference, and red over it. Grey did not count."));
    }
    figures.push_back(histogram_figure(*comparison));
  }
  return figures;
}

}  // namespace

const char* verdict_colour(PartVerdict verdict) {
  return verdict == PartVerdict::Pass ? "#1a7f45" : verdict == PartVerdict::Fail ? "#c62828" : "#a05a00";
}

std::string report_figures(const Inspection& inspection, const PointCloud& cloud) {
  std::vector<std::string> cells = figures_of(inspection, cloud);
  std::erase(cells, "");
  cells.resize(cells.size() + cells.size() % 2);
  std::string html;
  for (std::size_t i = 0; i < cells.size(); i += 2) {
    html += fmt::format(
        R"(<table><tr><td class="figure" width="50%">{}</td><td class="figure" width="50%">{}</td></tr></table>)"
        "\n",
        cells[i], cells[i + 1]);
    if (i == 0) html += marks_legend(inspection);
  }
  return html;
}

}  // namespace sheetlight

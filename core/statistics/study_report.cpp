#include "core/statistics/study_report.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/base/dates.hpp"
#include "core/base/html.hpp"
#include "core/inspect/records/report_file.hpp"
#include "core/statistics/process.hpp"

namespace sheetlight {
namespace {

constexpr std::array<const char*, 3> kGradeWords{"acceptable", "marginal", "unacceptable"};
/// Okabe and Ito's colours, which the colour-blind can tell apart.
constexpr std::array<const char*, 6> kOperatorColours{"#0072b2", "#d55e00", "#009e73",
                                                      "#cc79a7", "#e69f00", "#000"};
constexpr std::array<const char*, 3> kGradeColours{"#1a7f45", "#a05a00", "#c62828"};

/// All cells but the first hold numbers.
std::string study_row(std::initializer_list<std::string> cells, std::string_view tag = "td") {
  std::string html = "<tr>";
  for (const std::string& cell : cells)
    html += fmt::format("<{0}{1}>{2}</{0}>", tag, &cell == cells.begin() ? "" : R"( class="number")",
                        html_escaped(cell));
  return html + "</tr>\n";
}

std::string anova_table(const RrStudy& figures) {
  std::string html =
      R"(<h2>Analysis of variance</h2><table width="100%">)" +
      study_row({"Source", "Degrees of freedom", "Sum of squares", "Mean square", "F", "p"}, "th");
  for (const AnovaRow& row : figures.anova) {
    html += study_row({row.source, std::to_string(row.degrees), fmt::format("{:.6g}", row.squares),
                       fmt::format("{:.6g}", row.mean_square()), row.f ? fmt::format("{:.4g}", *row.f) : "",
                       row.p ? fmt::format("{:.3f}", *row.p) : ""});
  }
  return html + "</table>" +
         (figures.interaction_pooled
              ? "<p>The interaction of parts and operators is not significant, and is pooled with repeatability.</p>"
              : "");
}

/// Each reading above its part, or for a type 1 study in the order in which they were taken.
std::string readings_figure(const GaugeStudy& study) {
  const std::optional<double>& reference = study.options.reference;
  const std::vector<std::string> parts = names_in(study.readings, &GaugeReading::part);
  const std::vector<std::string> operators = names_in(study.readings, &GaugeReading::operator_name);
  const auto [least, most] = std::ranges::minmax(study.readings, {}, &GaugeReading::value);
  const double low = std::min(least.value, reference.value_or(least.value));
  const double high = std::max(most.value, reference.value_or(most.value));
  const auto y_px = [&](double value) { return 270 - 250 * (value - low) / (high - low); };
  const double column_px = 700 / static_cast<double>(reference ? study.readings.size() : parts.size());
  std::string svg =
      R"(<p><svg viewBox="0 0 800 310" width="800" role="img" aria-label="The readings" font-size="13">)";
  for (const double value : {low, reference.value_or((low + high) / 2), high}) {
    svg += fmt::format(
        R"(<path d="M90 {0:.1f}H790" stroke="#aab2bc"/><text x="84" y="{2:.1f}" text-anchor="end">{1:.6g}</text>)",
        y_px(value), value, y_px(value) + 4);
  }
  for (std::size_t i = 0; i < study.readings.size(); ++i) {
    const GaugeReading& reading = study.readings[i];
    const auto who =
        static_cast<std::size_t>(std::ranges::find(operators, reading.operator_name) - operators.begin());
    const double column = reference
                              ? static_cast<double>(i)
                              : static_cast<double>(std::ranges::find(parts, reading.part) - parts.begin());
    const double within = static_cast<double>(who + 1) / static_cast<double>(operators.size() + 1);
    svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)",
                       90 + column_px * (column + within), y_px(reading.value),
                       kOperatorColours[who % kOperatorColours.size()]);
  }
  for (std::size_t i = 0; !reference && i < parts.size(); ++i) {
    svg += fmt::format(R"(<text x="{:.1f}" y="298" text-anchor="middle">{}</text>)",
                       90 + column_px * (static_cast<double>(i) + 0.5), html_escaped(parts[i]));
  }
  svg += reference ? "</svg></p><p>The readings in order. One of the lines is the reference value."
                   : "</svg></p><p>The readings of each part.";
  for (std::size_t i = 0; operators.size() > 1 && i < operators.size(); ++i) {
    svg += fmt::format(R"( <span style="color:{}">&#9679; {}</span>)",
                       kOperatorColours[i % kOperatorColours.size()], html_escaped(operators[i]));
  }
  return svg + "</p>";
}

}  // namespace

std::vector<StudyLine> study_lines(const GaugeStudy& study) {
  if (const auto* one = std::get_if<TypeOneStudy>(&study.figures)) {
    return {{phrase("Readings"), std::to_string(study.readings.size())},
            {phrase("Reference value"), fmt::format("{:.8g}", *study.options.reference)},
            {phrase("Mean"), fmt::format("{:.8g}", one->mean)},
            {phrase("Bias"), fmt::format("{:+.4g} (p = {:.3f})", one->bias, one->bias_p)},
            {phrase("Standard deviation"), fmt::format("{:.4g}", one->repeatability)},
            {"Cg", fmt::format("{:.2f}", one->cg)},
            {"Cgk", fmt::format("{:.2f}", one->cgk)}};
  }
  const auto& rr = std::get<RrStudy>(study.figures);
  const auto spread = [&](double sigma) {
    return fmt::format("{:.6g} ({:.2f}%)", sigma, 100 * sigma / rr.total);
  };
  std::vector<StudyLine> lines{
      {phrase("Parts, operators, trials"), fmt::format("{}, {}, {}", rr.parts, rr.operators, rr.trials)},
      {phrase("Repeatability"), spread(rr.repeatability)},
      {phrase("Reproducibility"), spread(rr.reproducibility)},
      {phrase("Gauge R&R"), spread(rr.grr)},
      {phrase("Part variation"), spread(rr.part_variation)},
      {phrase("Total variation"), spread(rr.total)},
      {phrase("Distinct categories"), std::to_string(rr.ndc)}};
  if (rr.grr_tolerance_percent)
    lines.push_back({phrase("R&R of the tolerance"), fmt::format("{:.2f}%", *rr.grr_tolerance_percent)});
  return lines;
}

std::string study_conclusion(const GaugeStudy& study) {
  const std::string grade = study.grade == GaugeGrade::Acceptable ? phrase("The gauge is acceptable")
                            : study.grade == GaugeGrade::Marginal ? phrase("The gauge is marginal")
                                                                  : phrase("The gauge is not acceptable");
  if (const auto* one = std::get_if<TypeOneStudy>(&study.figures))
    return phrase("{}: Cgk is {:.2f}, and {} is needed.", grade, one->cgk, kCapableIndex);
  const auto& rr = std::get<RrStudy>(study.figures);
  return rr.grr_tolerance_percent
             ? phrase("{}: its R&R is {:.2f}% of the tolerance.", grade, *rr.grr_tolerance_percent)
             : phrase("{}: its R&R is {:.2f}% of the total variation.", grade, rr.grr_percent);
}

Json to_json(const GaugeStudy& study) {
  Json json = Json::object({{"type", study.options.reference ? "type-1" : "r&r"},
                            {"readings", study.readings.size()},
                            {"grade", kGradeWords[static_cast<std::size_t>(study.grade)]}});
  if (const auto* one = std::get_if<TypeOneStudy>(&study.figures)) {
    return json.add_missing(Json::object({{"mean", one->mean},
                                          {"repeatability", one->repeatability},
                                          {"bias", one->bias},
                                          {"bias_p", one->bias_p},
                                          {"cg", one->cg},
                                          {"cgk", one->cgk}}));
  }
  const auto& rr = std::get<RrStudy>(study.figures);
  Json anova = Json::array();
  for (const AnovaRow& row : rr.anova) {
    anova.push(Json::object({{"source", row.source}, {"degrees", row.degrees}, {"squares", row.squares}})
                   .set_if("f", row.f)
                   .set_if("p", row.p));
  }
  return json
      .add_missing(Json::object({{"parts", rr.parts},
                                 {"operators", rr.operators},
                                 {"trials", rr.trials},
                                 {"repeatability", rr.repeatability},
                                 {"reproducibility", rr.reproducibility},
                                 {"grr", rr.grr},
                                 {"part_variation", rr.part_variation},
                                 {"total_variation", rr.total},
                                 {"grr_percent", rr.grr_percent},
                                 {"ndc", rr.ndc},
                                 {"interaction_pooled", rr.interaction_pooled},
                                 {"anova", anova}}))
      .set_if("grr_tolerance_percent", rr.grr_tolerance_percent);
}

void write_study_report(const Path& path, const GaugeStudy& study, const std::string& subject) {
  const auto* rr = std::get_if<RrStudy>(&study.figures);
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>{0}</title><style>{1}</style></head>\n"
      "<body><h1>{0}</h1><p>Sheetlight gauge study, {2}, {3}</p><h2 style=\"color:{4}\">{5}</h2>\n",
      html_escaped(subject), report_style(), rr != nullptr ? "R&amp;R by ANOVA" : "type 1", local_now(),
      kGradeColours[static_cast<std::size_t>(study.grade)], html_escaped(study_conclusion(study)));
  for (const std::string& warning : study.warnings)
    html += fmt::format("<p>Note: {}.</p>\n", html_escaped(warning));
  html += R"(<table width="100%">)";
  if (const auto& limits = study.options.limits)
    html += study_row({"Limits", fmt::format("{:.8g} to {:.8g}", (*limits)[0], (*limits)[1])});
  for (const StudyLine& line : study_lines(study)) html += study_row({line.label, line.value});
  html += "</table>\n";
  if (rr != nullptr)
    html += "<p>The spreads are standard deviations, with their shares of the total.</p>" + anova_table(*rr);
  html += "<h2>Readings</h2>" + readings_figure(study) + R"(<table width="100%">)" +
          study_row({"Part", "Operator", "Value"}, "th");
  for (const GaugeReading& reading : study.readings)
    html += study_row({reading.part, reading.operator_name, fmt::format("{:.8g}", reading.value)});
  write_report(path, html + "</table></body></html>\n");
}

}  // namespace sheetlight

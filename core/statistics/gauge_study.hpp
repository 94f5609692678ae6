#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/base/binding.hpp"

/// Whether a gauge is good enough for a tolerance or a process, after AIAG's manual of measurement systems
/// analysis. Every figure is in the readings' unit. docs/statistics.md gives the formulas.
namespace sheetlight {

struct GaugeReading {
  std::string part;
  std::string operator_name;
  double value = 0;
};

struct StudyOptions {
  /// The true value of the one part. With it the study is of type 1, and otherwise of R&R.
  std::optional<double> reference;
  std::optional<std::array<double, 2>> limits;

  /// Throws UsageError.
  void validate() const;
};

namespace setting {
inline constexpr Setting kStudyReference{
    .name = "reference",
    .label = Words("Reference value"),
    .help = Words("The true value of the one part that was measured; it makes this a type 1 study"),
    .shape = "VALUE",
    .decimals = 4,
    .unset = Words("Not known")};
inline constexpr Setting kStudyLimits{.name = "limits",
                                      .label = Words("Limits"),
                                      .help = Words("The drawing's lower and upper limit"),
                                      .shape = "MIN,MAX",
                                      .decimals = 4};
}  // namespace setting

Bindings bind_settings(StudyOptions& options);

/// One part, measured again and again.
struct TypeOneStudy {
  double mean = 0;
  double repeatability = 0;  ///< The readings' standard deviation.
  double bias = 0;
  double bias_p = 1;  ///< The chance of so large a bias from a gauge that has none.
  double cg = 0;
  double cgk = 0;
};

struct AnovaRow {
  std::string source;  ///< "part", "operator", "interaction" or "repeatability".
  int degrees = 0;
  double squares = 0;
  std::optional<double> f;
  std::optional<double> p;

  [[nodiscard]] double mean_square() const { return degrees == 0 ? 0 : squares / degrees; }
};

/// Several parts, each measured equally often by each operator. The spreads are standard deviations.
struct RrStudy {
  int parts = 0;
  int operators = 0;
  int trials = 0;
  std::vector<AnovaRow> anova;
  bool interaction_pooled = false;
  double repeatability = 0;
  double reproducibility = 0;  ///< Of the operators, and of their interaction with the parts.
  double grr = 0;
  double part_variation = 0;
  double total = 0;
  double grr_percent = 0;
  std::optional<double> grr_tolerance_percent;  ///< Six times `grr`, against the width of the limits.
  int ndc = 0;                                  ///< The number of distinct categories.
};

enum class GaugeGrade { Acceptable, Marginal, Unacceptable };

struct GaugeStudy {
  std::vector<GaugeReading> readings;
  StudyOptions options;
  std::variant<TypeOneStudy, RrStudy> figures;
  GaugeGrade grade = GaugeGrade::Unacceptable;
  std::vector<std::string> warnings;
};

/// Throws UsageError for the options, and InputError for readings that make no such study.
GaugeStudy study_gauge(std::vector<GaugeReading> readings, const StudyOptions& options = {});

/// The parts' or the operators' names, in the order of their first readings.
std::vector<std::string> names_in(std::span<const GaugeReading> readings, std::string GaugeReading::* member);

}  // namespace sheetlight

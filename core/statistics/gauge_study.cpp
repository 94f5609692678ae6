#include "core/statistics/gauge_study.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

#include "core/statistics/process.hpp"

namespace sheetlight {
namespace {

// The customary figures of AIAG's manual.
constexpr double kPoolingLevel = 0.25;
constexpr double kAcceptableGrrPercent = 10;
constexpr double kMarginalGrrPercent = 30;
constexpr double kCategoriesFactor = 1.41;
constexpr int kUsualStudyParts = 10;
/// The share of the tolerance that a gauge's own spread may take in a type 1 study.
constexpr double kGaugeShare = 0.2;
constexpr std::size_t kUsualTypeOneReadings = 25;

/// The chance that Fisher's F is at least `f`.
double chance_of_f(double f, int numerator_degrees, int denominator_degrees) {
  return Eigen::numext::betainc(denominator_degrees / 2.0, numerator_degrees / 2.0,
                                denominator_degrees / (denominator_degrees + numerator_degrees * f));
}

void test_against(AnovaRow& row, const AnovaRow& error) {
  if (row.degrees == 0 || error.mean_square() == 0) return;
  row.f = row.mean_square() / error.mean_square();
  row.p = chance_of_f(*row.f, row.degrees, error.degrees);
}

[[noreturn]] void refuse_constant_readings() {
  throw InputError(
      phrase("repeated readings never differ, so the gauge's spread is hidden; record more decimals, and "
             "scan the part anew for each reading"));
}

void study_type_one(GaugeStudy& study) {
  const std::vector<GaugeReading>& readings = study.readings;
  if (const std::size_t parts = names_in(readings, &GaugeReading::part).size(); parts > 1) {
    throw InputError(phrase("a type 1 study is of one part, but these readings are of {}", parts),
                     remedy("leave {} out for an R&R study", setting::kStudyReference));
  }
  std::vector<double> values;
  for (const GaugeReading& reading : readings) values.push_back(reading.value);
  const Spread spread = spread_of(values);
  if (spread.deviation == 0) refuse_constant_readings();
  const auto [min, max] = *study.options.limits;
  const double allowed = kGaugeShare * (max - min);
  const double bias = spread.mean - *study.options.reference;
  const int count = static_cast<int>(values.size());
  const TypeOneStudy figures{
      .mean = spread.mean,
      .repeatability = spread.deviation,
      .bias = bias,
      .bias_p = chance_of_f(count * std::pow(bias / spread.deviation, 2), 1, count - 1),
      .cg = allowed / (6 * spread.deviation),
      .cgk = (allowed / 2 - std::abs(bias)) / (3 * spread.deviation)};
  const bool enough = values.size() >= kUsualTypeOneReadings;
  if (!enough) {
    study.warnings.push_back(
        phrase("{} readings are too few to accept a gauge; take at least {}", count, kUsualTypeOneReadings));
  }
  study.figures = figures;
  study.grade = figures.cgk < kCapableIndex ? GaugeGrade::Unacceptable
                : enough                    ? GaugeGrade::Acceptable
                                            : GaugeGrade::Marginal;
}

/// The readings of each part by each operator.
struct StudyCells {
  Eigen::ArrayXXd means;  ///< A row for each part, and a column for each operator.
  double squares_within = 0;
  int trials = 0;
};

StudyCells cells_of(std::span<const GaugeReading> readings) {
  const std::vector<std::string> parts = names_in(readings, &GaugeReading::part);
  const std::vector<std::string> operators = names_in(readings, &GaugeReading::operator_name);
  if (parts.size() < 2) {
    throw InputError(
        phrase("an R&R study needs several parts, but these readings are of one"),
        remedy("give {} and {} for a type 1 study", setting::kStudyReference, setting::kStudyLimits));
  }
  std::map<std::pair<std::string, std::string>, std::vector<double>> values;
  for (const GaugeReading& reading : readings)
    values[{reading.part, reading.operator_name}].push_back(reading.value);
  std::size_t trials = 0;
  for (const auto& [cell, found] : values) trials = std::max(trials, found.size());
  if (trials < 2)
    throw InputError(phrase("nobody measured a part twice; an R&R study needs two or more trials"));
  // Before any memory is taken for cells, which a table with a new name in each row would square.
  for (const std::string& part : parts) {
    for (const std::string& name : operators) {
      const std::size_t count = values[{part, name}].size();
      if (count == trials) continue;
      throw InputError(
          phrase("part \"{}\" has {} readings by operator \"{}\", where others have {}; each operator must "
                 "measure each part equally often",
                 part, count, name, trials));
    }
  }
  StudyCells cells{Eigen::ArrayXXd(parts.size(), operators.size()), 0, static_cast<int>(trials)};
  for (int part = 0; part < cells.means.rows(); ++part) {
    for (int name = 0; name < cells.means.cols(); ++name) {
      const Spread spread = spread_of(values[{parts[part], operators[name]}]);
      cells.means(part, name) = spread.mean;
      cells.squares_within += (cells.trials - 1) * spread.deviation * spread.deviation;
    }
  }
  return cells;
}

RrStudy analyse_variance(const StudyCells& cells) {
  const int parts = static_cast<int>(cells.means.rows());
  const int operators = static_cast<int>(cells.means.cols());
  const int trials = cells.trials;
  const Eigen::ArrayXXd centred = cells.means - cells.means.mean();
  AnovaRow part{"part", parts - 1, operators * trials * centred.rowwise().mean().square().sum()};
  AnovaRow people{"operator", operators - 1, parts * trials * centred.colwise().mean().square().sum()};
  AnovaRow interaction{"interaction", part.degrees * people.degrees,
                       std::max(0.0, trials * centred.square().sum() - part.squares - people.squares)};
  AnovaRow within{"repeatability", parts * operators * (trials - 1), cells.squares_within};
  test_against(interaction, within);
  const bool pooled = interaction.p.value_or(1) > kPoolingLevel;
  if (pooled)
    within = {within.source, within.degrees + interaction.degrees, within.squares + interaction.squares};
  const AnovaRow& error = pooled ? within : interaction;
  test_against(part, error);
  test_against(people, error);

  const auto variance = [](const AnovaRow& row, const AnovaRow& below, int readings) {
    return std::max(0.0, row.mean_square() - below.mean_square()) / readings;
  };
  RrStudy study{
      .parts = parts,
      .operators = operators,
      .trials = trials,
      .anova = {part},
      .interaction_pooled = pooled && operators > 1,
      .repeatability = std::sqrt(within.mean_square()),
      .reproducibility = std::sqrt(variance(people, error, parts * trials) + variance(error, within, trials)),
      .part_variation = std::sqrt(variance(part, error, operators * trials))};
  if (operators > 1) study.anova.push_back(people);
  if (!pooled) study.anova.push_back(interaction);
  study.anova.push_back(within);
  return study;
}

void study_rr(GaugeStudy& study) {
  const StudyCells cells = cells_of(study.readings);
  if (cells.squares_within == 0) refuse_constant_readings();
  RrStudy figures = analyse_variance(cells);
  figures.grr = std::hypot(figures.repeatability, figures.reproducibility);
  figures.total = std::hypot(figures.grr, figures.part_variation);
  figures.grr_percent = 100 * figures.grr / figures.total;
  figures.ndc =
      static_cast<int>(std::clamp(kCategoriesFactor * figures.part_variation / figures.grr, 1.0, 1e9));
  if (const auto& limits = study.options.limits)
    figures.grr_tolerance_percent = 100 * 6 * figures.grr / ((*limits)[1] - (*limits)[0]);
  if (figures.operators == 1)
    study.warnings.push_back(phrase("there is one operator, so the study cannot show reproducibility"));
  if (figures.parts < kUsualStudyParts) {
    study.warnings.push_back(
        phrase("{} parts tell little about how parts vary; {} are usual", figures.parts, kUsualStudyParts));
  }
  const double percent = figures.grr_tolerance_percent.value_or(figures.grr_percent);
  study.grade = percent < kAcceptableGrrPercent  ? GaugeGrade::Acceptable
                : percent <= kMarginalGrrPercent ? GaugeGrade::Marginal
                                                 : GaugeGrade::Unacceptable;
  study.figures = std::move(figures);
}

}  // namespace

void StudyOptions::validate() const {
  if (limits && (*limits)[0] >= (*limits)[1])
    throw UsageError(remedy("{} must give the lower limit and then a higher one", setting::kStudyLimits));
  if (reference && !limits)
    throw UsageError(phrase("a type 1 study holds the gauge against a tolerance"),
                     remedy("give {}", setting::kStudyLimits));
}

Bindings bind_settings(StudyOptions& options) {
  return {{setting::kStudyReference, options.reference}, {setting::kStudyLimits, options.limits}};
}

std::vector<std::string> names_in(std::span<const GaugeReading> readings,
                                  std::string GaugeReading::* member) {
  std::vector<std::string> names;
  for (const GaugeReading& reading : readings) {
    if (std::ranges::find(names, reading.*member) == names.end()) names.push_back(reading.*member);
  }
  return names;
}

GaugeStudy study_gauge(std::vector<GaugeReading> readings, const StudyOptions& options) {
  options.validate();
  if (readings.size() < 2) throw InputError(phrase("a study needs two or more readings"));
  GaugeStudy study{.readings = std::move(readings), .options = options};
  options.reference ? study_type_one(study) : study_rr(study);
  return study;
}

}  // namespace sheetlight

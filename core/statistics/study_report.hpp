#pragma once

#include <string>
#include <vector>

#include "core/statistics/gauge_study.hpp"

/// A gauge study as it is told and kept.
namespace sheetlight {

struct StudyLine {
  std::string label;
  std::string value;
};

/// The figures, for people.
std::vector<StudyLine> study_lines(const GaugeStudy& study);
/// One sentence, which names the figure that the grade rests on.
std::string study_conclusion(const GaugeStudy& study);

Json to_json(const GaugeStudy& study);

/// A page that needs no other file. `subject` says what was measured.
std::string study_report(const GaugeStudy& study, const std::string& subject);

}  // namespace sheetlight

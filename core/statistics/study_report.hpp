#pragma once

#include <string>
#include <vector>

#include "core/base/files.hpp"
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

/// A PDF when the name ends in .pdf, and otherwise a web page that needs no other file. `subject` says what
/// was measured. Throws FileError.
void write_study_report(const Path& path, const GaugeStudy& study, const std::string& subject);

}  // namespace sheetlight

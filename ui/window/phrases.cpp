#include "ui/window/phrases.hpp"

#include <QCoreApplication>
#include <QRegularExpression>
#include <utility>
#include <vector>

#include "core/base/phrase.hpp"

namespace sheetlight::ui {
namespace {

class Phrases {
  Q_DECLARE_TR_FUNCTIONS(Phrases)

 public:
  /// This sees only the pattern, so the user's own text is never changed.
  static std::string for_window(std::string_view english) {
    QString pattern = QCoreApplication::translate("", std::string(english).c_str());
    for (const auto& [option, control] : controls()) {
      if (pattern.contains(option))
        pattern.replace(QRegularExpression(option + R"((?![\w-]))"), quoted(control));
    }
    return pattern.toStdString();
  }

 private:
  static QString quoted(const QString& control) { return tr("“%1”").arg(control); }

  /// An option or a command, and the control that does the same.
  static std::vector<std::pair<QString, QString>> controls() {
    return {
        {"--allow-ambiguous", tr("The part is symmetric")},
        {"--axis", tr("Axis")},
        {"--background", tr("Background")},
        {"--baud", tr("Baud")},
        {"--binning", tr("Binning")},
        {"--boards", tr("Stripe pictures, then laser-off pictures")},
        {"--columns", tr("Columns")},
        {"--decimal", tr("Decimal mark")},
        {"--encoder-chunk", tr("Encoder: Chunk")},
        {"--flip-axis", tr("Up is the other way")},
        {"--initial", tr("Refine as they lie")},
        {"--laser", tr("Laser")},
        {"--laser-switch", tr("Stage: Lasers")},
        {"--limits", tr("Limits")},
        {"--min-confidence", tr("Confidence")},
        {"--motion visual", tr("By sight")},
        {"--per-count", tr("Per encoder count")},
        {"--pixel-format", tr("Format")},
        {"--resolution", tr("Size")},
        {"--roi", tr("Corner")},
        {"--set", tr("Features")},
        {"--speed", tr("Per second")},
        {"--stage-laser-off", tr("An unlit frame at each stop")},
        {"--stage-mode step", tr("Step and shoot")},
        {"--stage-scale", tr("Scale")},
        {"--stage-speed", tr("Speed")},
        {"--step", tr("Travel: Per frame")},
        {"--threshold", tr("Threshold")},
        {"--travel", tr("Distance")},
        {"--trigger off", tr("Trigger: Free running")},
        {"--watertight", tr("Watertight solid")},
        {"sheetlight doctor", tr("Tools > Check this computer")},
        {"sheetlight calibrate all", tr("Solve all")},
        {"calibrate all", tr("Solve all")},
    };
  }
};

}  // namespace

void translate_phrases() { set_translator(Phrases::for_window); }

}  // namespace sheetlight::ui

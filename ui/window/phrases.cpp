#include "ui/window/phrases.hpp"

#include <QCoreApplication>
#include <QRegularExpression>
#include <array>
#include <utility>

#include "core/base/phrase.hpp"

namespace sheetlight::ui {
namespace {

class Phrases {
  Q_DECLARE_TR_FUNCTIONS(Phrases)

 public:
  /// This sees only the pattern, so the user's own text is never changed.
  static std::string for_window(std::string_view english) {
    QString pattern = QCoreApplication::translate("", std::string(english).c_str());
    for (const auto& [option, control] : kControls) {
      if (pattern.contains(QLatin1String(option)))
        pattern.replace(QRegularExpression(QString(option) + R"((?![\w-]))"), quoted(control));
    }
    return pattern.toStdString();
  }

 private:
  static QString quoted(const char* control) { return tr("“%1”").arg(tr(control)); }

  /// An option or a command, and the control that does the same.
  static constexpr auto kControls = std::to_array<std::pair<const char*, const char*>>({
      {"--allow-ambiguous", QT_TR_NOOP("The part is symmetric")},
      {"--axis", QT_TR_NOOP("Axis")},
      {"--background", QT_TR_NOOP("Background")},
      {"--baud", QT_TR_NOOP("Baud")},
      {"--binning", QT_TR_NOOP("Binning")},
      {"--boards", QT_TR_NOOP("Stripe pictures, then laser-off pictures")},
      {"--columns", QT_TR_NOOP("Columns")},
      {"--decimal", QT_TR_NOOP("Decimal mark")},
      {"--encoder-chunk", QT_TR_NOOP("Encoder: Chunk")},
      {"--flip-axis", QT_TR_NOOP("Up is the other way")},
      {"--initial", QT_TR_NOOP("Refine as they lie")},
      {"--laser", QT_TR_NOOP("Laser")},
      {"--laser-switch", QT_TR_NOOP("Stage: Lasers")},
      {"--limits", QT_TR_NOOP("Limits")},
      {"--min-confidence", QT_TR_NOOP("Confidence")},
      {"--motion visual", QT_TR_NOOP("By sight")},
      {"--per-count", QT_TR_NOOP("Per encoder count")},
      {"--pixel-format", QT_TR_NOOP("Format")},
      {"--resolution", QT_TR_NOOP("Size")},
      {"--roi", QT_TR_NOOP("Corner")},
      {"--set", QT_TR_NOOP("Features")},
      {"--speed", QT_TR_NOOP("Per second")},
      {"--stage-laser-off", QT_TR_NOOP("An unlit frame at each stop")},
      {"--stage-mode step", QT_TR_NOOP("Step and shoot")},
      {"--stage-scale", QT_TR_NOOP("Scale")},
      {"--stage-speed", QT_TR_NOOP("Speed")},
      {"--step", QT_TR_NOOP("Travel: Per frame")},
      {"--threshold", QT_TR_NOOP("Threshold")},
      {"--travel", QT_TR_NOOP("Distance")},
      {"--trigger off", QT_TR_NOOP("Trigger: Free running")},
      {"--watertight", QT_TR_NOOP("Watertight solid")},
      {"sheetlight doctor", QT_TR_NOOP("Tools > Check this computer")},
      {"sheetlight calibrate all", QT_TR_NOOP("Solve all")},
      {"calibrate all", QT_TR_NOOP("Solve all")},
  });
};

}  // namespace

void translate_phrases() { set_translator(Phrases::for_window); }

}  // namespace sheetlight::ui

#include "app/gui/launch.hpp"

#include <QCommandLineParser>
#include <cmath>

#include "ui/window/project_files.hpp"

namespace sheetlight::gui {
namespace {

/// Nobody is there to stop an unattended scan of a camera.
constexpr double kUnattendedCameraSeconds = 5;

QList<QCommandLineOption> launch_options() {
  return {
      {"rig", "The rig file (default: the source's own, or the one used with it last)", "RIG"},
      {"step", "The travel from frame to frame, in mm or degrees", "S"},
      {"speed", "The travel each second, by the camera's clock", "S"},
      {"laser", "The rig's laser that is lit, from 0", "N"},
      {"frames", "End each scan after this many frames", "N"},
      {"seconds", "End each scan after this long (default: 5 for a camera with --screenshot)", "S"},
      {"backend", "auto, cpu or cuda (default auto)", "NAME"},
      {"plan", "Judge each scan by this plan", "PLAN"},
      {"start", "Scan at once; the demo rig when there is no SOURCE"},
      {"demo", "Scan the demo rig unless a SOURCE or FILE is given"},
      {{"o", "output"}, "Write each scan's cloud here", "OUT.ply"},
      {"screenshot", "Open no dialog; when all is done, save a picture of the window and quit", "PNG"},
      {"page", "Show welcome, connect, calibrate, scan, inspect or export", "NAME"},
      {"theme", "dark or light", "NAME"},
      {"size", "The window's size in pixels", "WxH"},
      {{"h", "help"}, "Print this help"},
      {"version", "Print the version"},
  };
}

QString launch_help() {
  QString text =
      "The operator's window of the Sheetlight laser-line scanner.\n\n"
      "Usage: sheetlight-gui [SOURCE] [FILE...] [OPTIONS]\n\n"
      "  SOURCE is demo, a folder, a video, a recording, gige:ADDRESS, genicam:ID or v4l2:DEVICE.\n"
      "  FILE is a project, a cloud or mesh, a rig or a plan.\n\n";
  for (const QCommandLineOption& option : launch_options()) {
    const QString brief = option.names().size() > 1 ? "-" + option.names().constFirst() + ", " : QString();
    const QString names = brief + "--" + option.names().constLast() + " " + option.valueName();
    text += "  " + names.leftJustified(22) + option.description() + "\n";
  }
  return text;
}

class Given {
 public:
  explicit Given(const QCommandLineParser& parser) : parser_(parser) {}

  [[nodiscard]] std::optional<Path> path(const QString& name) const {
    if (!parser_.isSet(name)) return {};
    if (parser_.value(name).isEmpty()) reject(name, "a file's name");
    return ui::to_path(parser_.value(name));
  }

  [[nodiscard]] std::optional<double> number(const QString& name, bool (*allowed)(double),
                                             const QString& expected) const {
    if (!parser_.isSet(name)) return {};
    const std::optional<double> value = ui::read_number(parser_.value(name));
    if (!value || !allowed(*value)) reject(name, expected);
    return value;
  }

  /// `words` are in the order of `Choice`.
  template <class Choice>
  [[nodiscard]] std::optional<Choice> choice(const QString& name, const QStringList& words) const {
    if (!parser_.isSet(name)) return {};
    const qsizetype index = words.indexOf(parser_.value(name).toLower());
    if (index < 0) reject(name, "one of " + words.join(", "));
    return static_cast<Choice>(index);
  }

  [[nodiscard]] std::optional<QSize> size(const QString& name) const {
    if (!parser_.isSet(name)) return {};
    const QStringList sides = parser_.value(name).split('x');
    const QSize size(sides.value(0).toInt(), sides.value(1).toInt());
    if (sides.size() != 2 || size.isEmpty() || std::max(size.width(), size.height()) > 8192)
      reject(name, "a size such as 1366x768");
    return size;
  }

 private:
  [[noreturn]] void reject(const QString& name, const QString& expected) const {
    throw UsageError(
        QString("--%1 is \"%2\", but must be %3").arg(name, parser_.value(name), expected).toStdString());
  }

  const QCommandLineParser& parser_;
};

std::function<void(ui::ScanChoices&)> adjustment_from(const Given& given) {
  const auto not_zero = [](double value) { return value != 0; };
  const std::optional<double> step = given.number("step", not_zero, "a number other than 0");
  const std::optional<double> speed = given.number("speed", not_zero, "a number other than 0");
  const std::optional<double> laser = given.number(
      "laser", [](double n) { return n >= 0 && n < 256 && n == std::floor(n); }, "a laser's number");
  const std::optional<double> frames = given.number(
      "frames", [](double n) { return n >= 1 && n < 1e15 && n == std::floor(n); }, "a whole number above 0");
  if (step && speed) throw UsageError("--step and --speed both say how the part moves; give one of them");
  return [=](ui::ScanChoices& choices) {
    if (step || speed) {
      choices.travel_by = step ? ui::TravelBy::Frame : ui::TravelBy::Second;
      choices.options.positioning.travel = step ? *step : *speed;
    }
    if (laser) choices.options.laser = static_cast<int>(*laser);
    if (frames) choices.options.frame_limit = static_cast<std::int64_t>(*frames);
  };
}

}  // namespace

Launch parse_launch(const QStringList& words) {
  QCommandLineParser parser;
  parser.addOptions(launch_options());
  if (!parser.parse(words)) throw UsageError(parser.errorText().toStdString() + " See sheetlight-gui --help");
  if (parser.isSet("help")) return {.reply = launch_help()};
  if (parser.isSet("version")) return {.reply = "sheetlight-gui " SHEETLIGHT_VERSION "\n"};

  const Given given(parser);
  Launch launch{
      .source = {.rig = given.path("rig"), .adjust = adjustment_from(given), .start = parser.isSet("start")},
      .plan = given.path("plan"),
      .backend =
          given.choice<BackendChoice>("backend", {"auto", "cpu", "cuda"}).value_or(BackendChoice::Auto),
      .seconds = given.number(
          "seconds", [](double value) { return value > 0 && value < 1e6; }, "a number above 0"),
      .output = given.path("output").value_or(Path()),
      .screenshot = given.path("screenshot").value_or(Path()),
      .page =
          given.choice<ui::Page>("page", {"welcome", "connect", "calibrate", "scan", "inspect", "export"}),
      .theme = given.choice<ui::Theme>("theme", {"light", "dark"}),
      .size = given.size("size")};

  QString& source = launch.source.name;
  for (const QString& name : parser.positionalArguments()) {
    if (!ui::ProjectFiles::names_source(name)) {
      launch.files << name;
    } else if (source.isEmpty()) {
      source = name;
    } else {
      throw UsageError(QString("%1 and %2 are both sources; give one").arg(source, name).toStdString());
    }
  }
  if (parser.isSet("demo") && parser.positionalArguments().isEmpty()) launch.source.start = true;
  if (source.isEmpty() && launch.source.start) source = "demo";
  if (source.isEmpty() && launch.source.rig) launch.files << ui::path_text(*launch.source.rig);
  if (launch.unattended() && !launch.output.empty() && !launch.source.start && launch.files.isEmpty()) {
    throw UsageError("-o would have no cloud to write; add --start");
  }
  if (launch.unattended() && names_camera(source.toStdString()) && !parser.isSet("frames") &&
      !launch.seconds) {
    launch.seconds = kUnattendedCameraSeconds;
  }
  return launch;
}

}  // namespace sheetlight::gui

#include "app/gui/launch.hpp"

#include <algorithm>

#include "app/cli/command.hpp"
#include "ui/window/project_files.hpp"

namespace sheetlight::gui {

namespace {

/// Nobody is there to stop an unattended scan of a camera.
constexpr double kUnattendedCameraSeconds = 5;
constexpr double kLargestWindowPx = 8192;

constexpr Setting kSeconds{
    .name = "seconds",
    .help = Words("End each scan after this long (default: 5 for a camera with --screenshot)"),
    .shape = "S",
    .range = {0, 1e6, false}};
constexpr SettingChoice kPages[]{{"welcome"}, {"connect"}, {"calibrate"}, {"scan"},
                                 {"inspect"}, {"export"},  {"run"}};
constexpr Setting kPage{.name = "page", .help = Words("Show this page"), .choices = kPages};
constexpr SettingChoice kThemes[]{{"light"}, {"dark"}};
constexpr Setting kTheme{.name = "theme", .help = Words("The window's colours"), .choices = kThemes};

QSize window_size(const std::string& text) {
  const std::vector<double> px = parse_numbers(text, 2, 'x');
  if (std::ranges::min(px) < 1 || std::ranges::max(px) > kLargestWindowPx)
    throw UsageError("must be a size such as 1366x768");
  return {qRound(px[0]), qRound(px[1])};
}

/// As in the window's own fields, a decimal comma is taken.
std::string as_typed(std::string text) {
  std::ranges::replace(text, ',', '.');
  return text;
}

class LaunchArguments {
 public:
  void describe(cli::Arguments& arguments) {
    arguments.add(
        "SOURCE_OR_FILE", "", names_,
        "One source (demo, a folder, a video, a recording, gige:ADDRESS, genicam:ID or v4l2:DEVICE), "
        "and any projects, clouds, meshes, rigs, plans and jobs");
    arguments.add("--rig", "RIG", launch_.source.rig,
                  "The rig file (default: the source's own, or the one used with it last)");
    arguments.add("--settings", "FILE", settings_file_, "Scan with these saved settings");
    for (const Binding& binding : Bindings{{setting::kStep, step_},
                                           {setting::kSpeed, speed_},
                                           {setting::kLaser, scan_.laser},
                                           {setting::kFrames, scan_.frame_limit}}) {
      arguments.add(binding, &given_).tidy(as_typed);
    }
    for (const Binding& binding : Bindings{{kSeconds, launch_.seconds},
                                           {setting::kBackend, launch_.backend},
                                           {kPage, launch_.page},
                                           {kTheme, launch_.theme}}) {
      arguments.add(binding).tidy(as_typed);
    }
    arguments.add("--plan", "PLAN", launch_.plan, "Judge each scan by this plan");
    arguments.flag("--start", launch_.source.start, "Scan at once; the demo rig when there is no source");
    arguments.flag("--demo", demo_, "Scan the demo rig unless a source or a file is given");
    arguments.add("-o,--output", "OUT.ply", launch_.output, "Write each scan's cloud here");
    arguments.add("--screenshot", "PNG", launch_.screenshot,
                  "Open no dialog; when all is done, save a picture of the window and quit");
    arguments.custom("--size", "WxH", "The window's size in pixels",
                     [this](const std::string& text) { launch_.size = window_size(text); });
  }

  [[nodiscard]] Launch launch() const {
    Launch launch = launch_;
    launch.source.adjust = adjustment();
    QString& source = launch.source.name;
    for (const Path& path : names_) {
      const QString name = ui::path_text(path);
      if (!ui::ProjectFiles::names_source(name)) {
        launch.files << name;
      } else if (source.isEmpty()) {
        source = name;
      } else {
        throw UsageError(QString("%1 and %2 are both sources; give one").arg(source, name).toStdString());
      }
    }
    if (demo_ && names_.empty()) launch.source.start = true;
    if (source.isEmpty() && launch.source.start) source = "demo";
    if (source.isEmpty() && launch.source.rig) launch.files << ui::path_text(*launch.source.rig);
    if (launch.unattended() && !launch.output.empty() && !launch.source.start && launch.files.isEmpty())
      throw UsageError("-o would have no cloud to write; add --start");
    if (launch.unattended() && names_camera(source.toStdString()) && !scan_.frame_limit && !launch.seconds)
      launch.seconds = kUnattendedCameraSeconds;
    return launch;
  }

 private:
  [[nodiscard]] std::function<void(ScanSettings&)> adjustment() const {
    if (step_ == 0 || speed_ == 0)
      throw UsageError(remedy("{} is 0, but must be a number other than 0",
                              step_ == 0 ? setting::kStep : setting::kSpeed));
    ScanSettings().apply(given_);  // a contradiction is told before the window opens
    const auto saved =
        settings_file_ ? std::optional(ScanSettings::from_json(Json::read(*settings_file_))) : std::nullopt;
    return [saved, given = given_](ScanSettings& settings) {
      if (saved) settings = *saved;
      settings.apply(given);
    };
  }

  Launch launch_;
  std::vector<Path> names_;
  bool demo_ = false;
  std::optional<Path> settings_file_;
  std::optional<double> step_;
  std::optional<double> speed_;
  ScanOptions scan_;
  Json given_ = Json::object();
};

}  // namespace

std::optional<Launch> parse_launch(int argc, char** argv) {
  LaunchArguments given;
  const auto describe = [&given](cli::Arguments& arguments) { given.describe(arguments); };
  if (!cli::parse_arguments("sheetlight-gui", "The operator's window of the Sheetlight laser-line scanner",
                            describe, argc, argv))
    return {};
  return given.launch();
}

}  // namespace sheetlight::gui

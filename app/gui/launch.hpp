#pragma once

#include <QSize>
#include <QStringList>
#include <optional>

#include "jobs/backends/choose_backend.hpp"
#include "ui/session/session.hpp"
#include "ui/window/step_bar.hpp"

namespace sheetlight::gui {

/// What `sheetlight-gui` was asked to do.
struct Launch {
  /// Its name is empty when no source was given.
  ui::Connection source;
  /// Projects, clouds, rigs and plans, in the order in which to open them.
  QStringList files;
  std::optional<Path> plan;
  BackendChoice backend = BackendChoice::Auto;
  /// A scan is stopped after this long.
  std::optional<double> seconds;
  Path output;
  /// With this, the run is unattended: it asks nothing, remembers nothing and ends by itself.
  Path screenshot;
  std::optional<ui::Page> page;
  std::optional<ui::Theme> theme;
  std::optional<QSize> size;

  [[nodiscard]] bool unattended() const { return !screenshot.empty(); }
};

/// Nothing when it has answered --help or --version. Needs no display. Throws UsageError.
std::optional<Launch> parse_launch(int argc, char** argv);

}  // namespace sheetlight::gui

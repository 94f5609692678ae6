#pragma once

#include <QCoreApplication>
#include <QWidget>
#include <functional>
#include <vector>

#include "ui/session/session.hpp"
#include "ui/widgets/setting_controls.hpp"

namespace sheetlight::ui {

class PictureView;

/// The controls of the session's ScanSettings.
class ScanSettingsPanel : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ScanSettingsPanel)

 public:
  /// The window for visual motion is dragged on `picture`.
  ScanSettingsPanel(const Document& document, Session& session, PictureView& picture);

 private:
  Section* make_motion(PictureView& picture);
  QWidget* make_track_window(PictureView& picture);
  Section* make_further_sources();
  Section* make_limits();
  Section* make_pictures();
  Section* make_stage();
  /// A folded section, which opens when a source comes with one of `bindings` set, so that none acts unseen.
  Section* make_folded(const QString& heading, const Bindings& bindings);
  void hand_over();
  void follow_session();

  const Document& document_;
  Session& session_;
  ScanSettings settings_;  ///< The session's, as the controls show and change them.
  SettingControls controls_;
  /// Called whenever the settings or the session's state change.
  std::vector<std::function<void()>> followers_;
};

}  // namespace sheetlight::ui

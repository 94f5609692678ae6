#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/pages/scan/choice_controls.hpp"

namespace sheetlight::ui {

class PictureView;

/// A control for each of the session's ScanChoices.
class ScanSettingsPanel : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ScanSettingsPanel)

 public:
  /// The window for visual motion is dragged on `picture`.
  ScanSettingsPanel(const Document& document, Session& session, PictureView& picture);

 private:
  Section* make_motion(PictureView& picture);
  QWidget* make_track_window(PictureView& picture);
  Section* make_further_sources();
  Section* make_stripe();
  Section* make_limits();
  Section* make_pictures();
  Section* make_stage();
  /// So that what comes with a source does not act unseen.
  void unfold_when_remembered(Section& section, bool (*in_use)(const ScanChoices&));
  [[nodiscard]] QString travel_unit() const;

  const Document& document_;
  Session& session_;
  ChoiceControls controls_;
};

}  // namespace sheetlight::ui

#pragma once

#include <QWidget>

#include "calibration/exchange/import.hpp"
#include "calibration/print/board_pdf.hpp"
#include "ui/wizard/flow/wizard_flow.hpp"
#include "ui/wizard/refine_dialog.hpp"

class QPushButton;

namespace sheetlight::ui {

/// Buttons for what belongs to no step: import, export, solving all, refining and starting again.
class RigTools : public QWidget {
  Q_OBJECT

 public:
  explicit RigTools(WizardFlow& flow);

  void set_current_rig(const std::optional<Rig>& rig);
  void offer_scans(const RefineChoices& scans) { offered_ = scans; }

  /// Each tool reports through the flow's message().
  void ask_to_print(const std::optional<calibration::Paper>& paper);
  void ask_to_start_again();

 signals:
  void start_angle_found(const sheetlight::ui::RefineChoices& scans, double angle_deg);

 private:
  void refresh();
  void import_rig(const Path& path, std::optional<calibration::PictureSize> size = {},
                  calibration::ImportedLens lens = calibration::ImportedLens::AsStated);
  void export_camera(const Path& path);
  void solve_all();
  void ask_to_refine();
  /// Puts a changed rig in the session, and leads to saving it when no step is left to do.
  void adopt(const Rig& rig);
  void ask_for_lens(const Path& path, std::optional<calibration::PictureSize> size);
  void ask_for_size(const Path& path);
  [[nodiscard]] bool may_discard(const QString& title);
  /// The session's rig once it has a camera, and until then the window's.
  [[nodiscard]] std::optional<Rig> working_rig() const;
  void report(const QString& success, const std::vector<std::string>& warnings = {});

  WizardFlow& flow_;
  std::optional<Rig> current_rig_;
  RefineChoices offered_;
  QPushButton* export_;
  QPushButton* solve_all_;
  QPushButton* refine_;
};

}  // namespace sheetlight::ui

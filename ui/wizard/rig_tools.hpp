#pragma once

#include <QWidget>

#include "calibration/exchange/import.hpp"
#include "ui/wizard/flow/wizard_flow.hpp"

class QPushButton;

namespace sheetlight::ui {

/// Buttons for what belongs to no step: printing the board, import, export, refining and starting again.
class RigTools : public QWidget {
  Q_OBJECT

 public:
  struct RefineInput {
    Path source;  ///< A folder, video or recording.
    int laser = 0;
  };

  explicit RigTools(WizardFlow& flow);

  void set_current_rig(const std::optional<Rig>& rig);

  void ask_to_print();
  void ask_to_start_again();

  /// What the buttons do once their dialogs are answered. Each reports through the flow's message().
  void print_board(const Path& path);
  void import_rig(const Path& path, std::optional<calibration::PictureSize> size = {});
  void export_camera(const Path& path);
  /// A step of 0 takes the recordings' or the rig's own.
  void refine(const std::array<RefineInput, 2>& inputs, double step_deg);

 private:
  void refresh();
  void ask_to_refine();
  void ask_for_size(const Path& path);
  [[nodiscard]] bool may_discard();
  /// The session's rig once it has a camera, and until then the window's.
  [[nodiscard]] std::optional<Rig> working_rig() const;
  void report(const QString& success, const std::vector<std::string>& warnings = {});

  WizardFlow& flow_;
  std::optional<Rig> current_rig_;
  QPushButton* export_;
  QPushButton* refine_;
};

}  // namespace sheetlight::ui

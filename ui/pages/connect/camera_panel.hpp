#pragma once

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QWidget>
#include <array>
#include <functional>
#include <stop_token>

#include "ui/session/session.hpp"

class QComboBox;
class QLabel;
class QPushButton;

namespace sheetlight::ui {

class Banner;
class NumberBox;
class PictureView;
class Section;

/// The camera's everyday settings. Each is read back, so the controls show what the camera took.
class CameraPanel : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(CameraPanel)

 public:
  /// The region is dragged on `picture`.
  CameraPanel(Session& session, PictureView& picture);
  ~CameraPanel() override;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  using Warnings = std::vector<std::string>;

  Section* make_exposure();
  Section* make_trigger();
  Section* make_region(PictureView& picture);
  Section* make_pass();
  Section* make_focus();

  void apply(const CameraSettings& settings);
  using Tuning = std::function<Warnings(FrameSource&, const Progress&, std::optional<double> pass_s)>;
  void tune(const QString& notice, const Tuning& work);
  void conclude(const Warnings& warnings);
  void fail(const QString& message);
  void read_back();
  void show_state(const CameraState& state);
  void judge_picture();
  [[nodiscard]] bool has_camera() const;

  Session& session_;
  Banner* banner_;
  QLabel* absent_;
  QWidget* controls_ = nullptr;
  NumberBox* exposure_ = nullptr;
  NumberBox* gain_ = nullptr;
  NumberBox* rate_ = nullptr;
  NumberBox* binning_ = nullptr;
  NumberBox* pass_ = nullptr;
  QComboBox* trigger_ = nullptr;
  QComboBox* format_ = nullptr;
  QPushButton* fire_ = nullptr;
  std::array<NumberBox*, 4> region_{};
  std::array<QLabel*, 3> readings_{};
  QElapsedTimer since_reading_;
  std::stop_source tuning_;
  Worker worker_;
};

}  // namespace sheetlight::ui

#pragma once

#include <QCoreApplication>
#include <QTimer>
#include <QWidget>
#include <array>
#include <cstdint>

class QLabel;

namespace sheetlight {
struct FrameLosses;
}  // namespace sheetlight

namespace sheetlight::ui {

class Session;
class Station;

/// The back end, the rates, the latency and each kind of lost frame, for the status bar.
class StatusStrip : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(StatusStrip)

 public:
  StatusStrip(const Session& session, const Station& station);

  /// Whether the figures are the line's, or those of the scan and the preview.
  void set_about_line(bool about_line);

 private:
  void follow();
  void show_line();
  void show_scan();
  void show_frames(std::int64_t processed, const FrameLosses& lost);

  const Session& session_;
  const Station& station_;
  bool about_line_ = false;
  QLabel* backend_;
  std::array<QLabel*, 4> figures_{};
  std::array<QLabel*, 3> losses_{};
  QTimer pace_;
};

}  // namespace sheetlight::ui

#pragma once

#include <QCoreApplication>
#include <QTimer>
#include <QWidget>
#include <array>

class QLabel;

namespace sheetlight::ui {

class Session;

/// The back end, the rates, the latency and each kind of lost frame, for the status bar.
class StatusStrip : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(StatusStrip)

 public:
  explicit StatusStrip(const Session& session);

 private:
  void follow();

  const Session& session_;
  QLabel* backend_;
  std::array<QLabel*, 4> figures_{};
  std::array<QLabel*, 3> losses_{};
  QTimer pace_;
};

}  // namespace sheetlight::ui

#pragma once

#include <QCoreApplication>
#include <QWidget>
#include <optional>

class QLabel;

namespace sheetlight::ui {

class PictureView;
class Session;

/// The session's latest picture, with the stripe, rejected peaks and saturation marked and counted.
class StripeView : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(StripeView)

 public:
  explicit StripeView(const Session& session);

  [[nodiscard]] PictureView& picture() const { return *picture_; }
  /// Draws a column, or a row for a stripe that runs down.
  void mark_line(std::optional<int> line);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void follow();
  void paint_marks(QPainter& painter, const QTransform& widget_from_picture) const;

  const Session& session_;
  PictureView* picture_;
  QLabel* key_;
  std::optional<int> line_;
  bool marks_shown_ = true;
};

}  // namespace sheetlight::ui

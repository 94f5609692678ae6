#pragma once

#include <QWidget>
#include <optional>
#include <span>
#include <vector>

#include "core/profile_tools/reading.hpp"
#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {

/// A tool as it lies on the profile.
struct ToolMark {
  ProfileSketch sketch;
  std::optional<QPointF> place_mm;
  QString label;
  Colour tint = Colour::Accent;
  bool selected = false;  ///< Its range can be dragged.
};

/// A profile with tools on it. The wheel zooms, with Ctrl in height only; dragging pans, or moves the
/// selected tool's range; a double click shows all.
class ProfilePlot : public QWidget {
  Q_OBJECT

 public:
  /// What a dragged tool carries: its ProfileShape, as a decimal number.
  static constexpr const char* kToolMimeType = "application/x-sheetlight-profile-tool";

  explicit ProfilePlot(QWidget* parent = nullptr);

  /// Until the user zooms, the axes grow to show every profile.
  void show_profile(std::span<const ProfilePoint> points, std::vector<ToolMark> marks);
  void set_placeholder(const QString& text) { placeholder_ = text; }
  void show_all();

  /// In mm, with z growing from its top to its bottom.
  [[nodiscard]] QRectF shown_mm() const { return view_mm_; }
  [[nodiscard]] QPointF pixel_of(QPointF place_mm) const;
  [[nodiscard]] const std::vector<ToolMark>& marks() const { return marks_; }
  [[nodiscard]] QSize sizeHint() const override { return {640, 320}; }
  [[nodiscard]] QSize minimumSizeHint() const override { return {320, 180}; }

 signals:
  void tool_dropped(sheetlight::ProfileShape shape, sheetlight::ProfileRange range_mm);
  void range_dragged(sheetlight::ProfileRange range_mm, bool finished);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  enum class Grip { View, From, To, Both };
  struct Drag {
    Grip grip;
    QPointF start;
    QRectF view_mm;
    ProfileRange range_mm;
  };

  [[nodiscard]] QRectF area() const;
  [[nodiscard]] QPointF place_of(QPointF pixel) const;
  /// The selected tool's; all that the profile spans for one without a range.
  [[nodiscard]] std::optional<ProfileRange> selected_range_mm() const;
  [[nodiscard]] Grip grip_at(QPointF pixel) const;
  void follow_drag(QPointF pixel, bool finished);
  void paint_axes(QPainter& painter) const;
  void paint_marks(QPainter& painter) const;

  std::vector<QPointF> points_mm_;
  std::vector<ToolMark> marks_;
  QString placeholder_;
  std::optional<QRectF> extent_mm_;
  QRectF view_mm_{0, 0, 1, 1};
  bool zoomed_ = false;
  std::optional<Drag> drag_;
  std::optional<QPointF> pointer_;
};

}  // namespace sheetlight::ui

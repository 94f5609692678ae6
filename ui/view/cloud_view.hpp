#pragma once

#include <QImage>
#include <QWidget>
#include <memory>
#include <optional>
#include <vector>

#include "ui/view/view_types.hpp"

namespace sheetlight {
class ScanCloud;
struct Rig;
}  // namespace sheetlight

namespace sheetlight::ui {

struct Lasso;

/// What the view holds and has done, for tests and benchmarks.
struct ViewStatistics {
  std::size_t points = 0;           ///< In all that is shown.
  std::size_t drawn_points = 0;     ///< In the last picture.
  std::size_t uploaded_points = 0;  ///< Since the view was made.
  std::size_t pictures = 0;
  double picture_ms = 0;     ///< The last picture, uploads included.
  double drawing_ms = 0;     ///< All the time that OpenGL has spent drawing.
  bool settled = false;      ///< Nothing is waiting to be uploaded or drawn.
  bool software_gl = false;  ///< OpenGL runs on the CPU.
};

/// The 3D view. The left button orbits, the others pan, the wheel zooms toward the pointer, a click picks
/// and a double click sets the centre of rotation. Lengths are millimetres in the clouds' frame.
class CloudView : public QWidget {
  Q_OBJECT

 public:
  explicit CloudView(QWidget* parent = nullptr);
  ~CloudView() override;

  /// Call before the QApplication is made.
  static void prepare_application();

  /// Clouds that were shown already are not uploaded again. The window keeps this in step with the document.
  void set_clouds(std::vector<ShownCloud> clouds);
  /// A growing scan, shown in place of the clouds; or null.
  void set_live_cloud(std::shared_ptr<const ScanCloud> cloud);
  /// Takes in the live cloud's new points.
  void refresh();
  /// What to say while there is nothing to show.
  void set_placeholder(const QString& text);
  /// Of all that is shown; empty when that is nothing.
  [[nodiscard]] Eigen::AlignedBox3d bounds_mm() const;

  void set_colour_mode(ColourMode mode);
  [[nodiscard]] ColourMode colour_mode() const;
  /// The deviation at either end of the scale; nothing takes it from the data.
  void set_deviation_range(std::optional<double> range_mm);
  void set_eye_dome_lighting(bool on);
  /// The most points in one picture; 0 chooses by the graphics hardware.
  void set_point_budget(std::size_t points);

  void look(StandardView view);
  void fit();

  /// Tells which way is up and, with `laser`, draws the camera and that sheet as they stand at `position`.
  void set_rig(const Rig* rig, std::optional<int> laser, double position);

  /// A box with a handle on each face; what lies outside is faded. Nothing removes it.
  void set_crop_box(const std::optional<Eigen::AlignedBox3d>& box_mm);
  [[nodiscard]] std::optional<Eigen::AlignedBox3d> crop_box() const;
  /// A plane with a handle that moves it along its normal. Nothing removes it.
  void set_section(const std::optional<SectionPlane>& plane);
  [[nodiscard]] std::optional<SectionPlane> section() const;

  /// Whether the left button draws an outline in place of orbiting. Either way, the last outline goes.
  void set_lassoing(bool on);
  [[nodiscard]] bool lassoing() const;
  /// Nothing until an outline is finished, and again once the view has moved.
  [[nodiscard]] std::optional<Lasso> lasso() const;

  void set_annotations(std::vector<Annotation> annotations);
  [[nodiscard]] const std::vector<Annotation>& annotations() const;

  /// Shows a crosshair and a prompt such as "Click the ball". With none, a click shows the point's
  /// coordinates. point_picked() is emitted either way.
  void set_pick_prompt(const QString& prompt);

  /// Where a point appears in this widget; nothing when it is behind the eye.
  [[nodiscard]] std::optional<QPointF> project(const Eigen::Vector3d& point_mm) const;
  /// What is on screen, labels and legend included.
  [[nodiscard]] QImage snapshot();
  [[nodiscard]] ViewStatistics statistics() const;

 signals:
  /// Comes a moment after the click, since the search runs on another thread.
  void point_picked(const sheetlight::ui::Pick& pick);
  /// The click met neither a surface nor a hole.
  void pick_missed();
  /// Escape was pressed while there was a prompt, which is now gone.
  void pick_cancelled();
  /// These four follow the set_ methods as well as the user's drags.
  void crop_box_changed();
  void section_changed();
  void lasso_changed();
  void colour_mode_changed();

 protected:
  bool event(QEvent* event) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sheetlight::ui

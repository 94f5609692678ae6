#pragma once

#include <QDialog>
#include <deque>

#include "core/inspect/plan.hpp"
#include "core/profile_tools/gauge.hpp"
#include "core/profile_tools/trace.hpp"
#include "ui/widgets/task.hpp"

class QLabel;
class QSlider;
class QTreeWidget;

namespace sheetlight::ui {

class Banner;
class Document;
class Plot;
class ProfilePlot;
class ToolEditor;

/// Sets profile tools up on a scan's sections, or on live profiles. The tools are measurements of the
/// document's plan, so each change can be undone, and they judge every later scan.
class ProfileDialog : public QDialog {
  Q_OBJECT

 public:
  /// It does not use `document` while it is being destroyed.
  ProfileDialog(Document& document, QWidget* parent);

  /// Cuts the cloud in the plan's frame. `along` and `start_mm` are in the scan's: the direction for new
  /// tools, and a place in the section to show first.
  void show_cloud(std::shared_ptr<const PointCloud> cloud, const Eigen::Isometry3d& plan_from_scan,
                  const std::optional<Eigen::Vector3d>& along = {},
                  const std::optional<Eigen::Vector3d>& start_mm = {});
  /// Its values join the trace, which begins anew when the frames do.
  void show_live(std::span<const ProfilePoint> points, std::uint64_t frame);
  void clear_live();

  [[nodiscard]] bool busy() const { return task_.busy(); }

 private:
  struct Cutting;
  struct LiveProfile {
    std::uint64_t frame;
    std::vector<ProfilePoint> points;
  };
  struct ShownTool {
    const PlanItem* item;
    ProfileTool tool;
  };

  void gauge_shown();
  void follow_plan();
  void edit(const QString& action, const std::function<void(Plan&)>& change);
  void add_tool(ProfileShape shape, const std::optional<ProfileRange>& range_mm);
  void drag_range(const ProfileRange& range_mm, bool finished);
  void change_request(MeasureRequest request);
  void follow_selection();
  void retrace();
  void show_profile();
  void go_to_section(const Cutting* before);
  [[nodiscard]] const ShownTool* selected() const;
  [[nodiscard]] std::span<const ProfilePoint> shown_points() const;
  /// Where a tool's range counts from in the profile that is shown.
  [[nodiscard]] double anchor_x_mm(const ProfileTool& tool);

  Document& document_;
  Plan plan_;
  std::vector<ShownTool> tools_;
  std::string selected_name_;
  ProfileGauge gauge_;

  std::shared_ptr<const PointCloud> cloud_;  // null for live profiles
  Eigen::Isometry3d plan_from_scan_ = Eigen::Isometry3d::Identity();
  std::optional<Eigen::Vector3d> along_;
  std::optional<Eigen::Vector3d> start_mm_;
  std::shared_ptr<const Cutting> cutting_;
  std::deque<LiveProfile> live_;
  ProfileTrace trace_;  // of the selected tool

  ProfilePlot* plot_;
  Plot* trace_plot_;
  QSlider* slider_;
  QLabel* position_;
  QLabel* outcome_;
  QTreeWidget* list_;
  ToolEditor* editor_;
  Banner* banner_;
  Task task_;
};

}  // namespace sheetlight::ui

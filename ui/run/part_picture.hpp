#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/cloud/point_cloud.hpp"
#include "jobs/line/part_result.hpp"
#include "ui/widgets/picture_view.hpp"
#include "ui/widgets/task.hpp"

namespace sheetlight::ui {

/// A part seen from above, with what failed marked. It is drawn on another thread, and needs no OpenGL.
class PartPicture : public PictureView {
  Q_OBJECT

 public:
  /// May give null. It is called on another thread.
  using CloudReader = std::function<std::shared_ptr<const PointCloud>()>;

  PartPicture();

  void show_part(const PartResult& part, CloudReader read);
  void show_none(const QString& placeholder);

  /// Of the part that is drawn; null when there is none.
  [[nodiscard]] const std::shared_ptr<const PointCloud>& cloud() const { return cloud_; }
  [[nodiscard]] const std::vector<PartMark>& marks() const { return marks_; }
  [[nodiscard]] bool busy() const { return task_.busy(); }

 signals:
  void drawn();

 private:
  void paint_marks(QPainter& painter, const QTransform& widget_from_picture) const;

  std::shared_ptr<const PointCloud> cloud_;
  std::vector<PartMark> marks_;
  Eigen::Affine3d pixel_from_cloud_ = Eigen::Affine3d::Identity();
  Task task_;
};

}  // namespace sheetlight::ui

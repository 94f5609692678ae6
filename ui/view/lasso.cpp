#include "ui/view/lasso.hpp"

#include <QImage>
#include <QPainter>

#include "core/base/parallel.hpp"

namespace sheetlight::ui {

std::vector<std::uint8_t> Lasso::survivors(const PointCloud& cloud, bool delete_inside) const {
  // A hand draws hundreds of corners, so the outline is filled once and each point looks up its pixel.
  const QRect area = outline.boundingRect().toAlignedRect();
  QImage mask(area.size().expandedTo({1, 1}), QImage::Format_Grayscale8);
  mask.fill(0);
  QPainter painter(&mask);
  painter.setPen(Qt::NoPen);
  painter.setBrush(Qt::white);
  painter.drawPolygon(outline.translated(-area.topLeft()), Qt::WindingFill);
  painter.end();

  const Eigen::Matrix3d eye_from_world = viewpoint.eye_from_world();
  const Eigen::Vector3d eye_mm = viewpoint.eye_mm();
  const double focal_px = viewpoint.focal_px();
  const QPointF centre = QPointF(viewpoint.size.width(), viewpoint.size.height()) / 2 - area.topLeft();
  std::vector<std::uint8_t> stays(cloud.size(), 1);
  parallel_ranges(cloud.size(), std::size_t{1} << 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Eigen::Vector3d point_mm = cloud.place_mm(i);
      if (section && (point_mm - section->point_mm).dot(section->normal) > 0) continue;
      const Eigen::Vector3d seen = eye_from_world * (point_mm - eye_mm);
      const double x = centre.x() - focal_px * seen.x() / seen.z();
      const double y = centre.y() + focal_px * seen.y() / seen.z();
      const bool inside = seen.z() < 0 && x >= 0 && y >= 0 && x < mask.width() && y < mask.height() &&
                          mask.constScanLine(static_cast<int>(y))[static_cast<int>(x)] != 0;
      stays[i] = inside == delete_inside ? 0 : 1;
    }
  });
  return stays;
}

}  // namespace sheetlight::ui

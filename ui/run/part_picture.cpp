#include "ui/run/part_picture.hpp"

#include <QPainter>
#include <algorithm>

#include "core/inspect/records/portrait.hpp"
#include "ui/widgets/style/theme.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

PartPicture::PartPicture() {
  setFocusPolicy(Qt::NoFocus);
  set_overlay([this](QPainter& painter, const QTransform& widget_from_picture) {
    paint_marks(painter, widget_from_picture);
  });
  connect(&task_, &Task::failed, this, &PartPicture::show_none);
}

void PartPicture::show_none(const QString& placeholder) {
  task_.cancel();
  cloud_ = nullptr;
  marks_.clear();
  set_placeholder(placeholder);
  set_picture({});
  emit drawn();
}

void PartPicture::show_part(const PartResult& part, CloudReader read) {
  constexpr int kPortraitPx = 640;
  struct Drawn {
    std::shared_ptr<const PointCloud> cloud;
    Portrait portrait;
  };
  task_.run(
      tr("Drawing"),
      [read = std::move(read)](const Progress&) {
        Drawn result{read(), {}};
        if (!result.cloud) return result;
        result.portrait = draw_portrait(
            result.cloud->points_mm,
            {.width = kPortraitPx, .up = result.cloud->facts.up.value_or(Eigen::Vector3d::UnitZ())});
        return result;
      },
      [this, marks = part.marks, passed = part.verdict == PartVerdict::Pass](const Drawn& result) {
        if (result.portrait.picture.width() == 0)
          return show_none(passed ? tr("Only the clouds of rejects are kept.")
                                  : tr("No points of this part are kept."));
        cloud_ = result.cloud;
        marks_ = marks;
        pixel_from_cloud_ = result.portrait.pixel_from_cloud * Eigen::Translation3d(-cloud_->origin_mm);
        set_picture(to_qimage(result.portrait.picture.view()));
        emit drawn();
      });
}

void PartPicture::paint_marks(QPainter& painter, const QTransform& widget_from_picture) const {
  const auto on_screen = [&](const Eigen::Vector3d& place_mm) {
    const Eigen::Vector3d pixel = pixel_from_cloud_ * place_mm;
    return widget_from_picture.map(QPointF(pixel.x(), pixel.y()));
  };
  const double ring = std::max(18.0, height() / 9.0);
  QFont bold = font();
  bold.setBold(true);
  bold.setPixelSize(std::max(14, height() / 14));
  const QFontMetrics metrics(bold);
  painter.setFont(bold);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const PartMark& mark : marks_) {
    const QPointF place = on_screen(mark.place_mm);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(colour(Colour::Fail), 2));
    for (const Polyline& outline : mark.outlines_mm) {
      QPolygonF line;
      for (const Eigen::Vector3d& corner : outline) line << on_screen(corner);
      painter.drawPolyline(line);
    }
    painter.setPen(QPen(colour(Colour::Fail), ring / 5));
    painter.drawEllipse(place, ring, ring);

    const QString name = metrics.elidedText(to_qt(mark.what), Qt::ElideRight, width() * 2 / 3);
    QRectF label(0, 0, metrics.horizontalAdvance(name) + 16, metrics.height() + 4);
    const double away = (place.y() > height() / 2.0 ? -1 : 1) * (ring + label.height() * 0.7);
    label.moveCenter(place + QPointF(0, away));
    label.moveLeft(std::max(0.0, std::min(label.left(), width() - label.width())));
    painter.fillRect(label, colour(Colour::Fail));
    painter.setPen(colour(Colour::OnAccent));
    painter.drawText(label, Qt::AlignCenter, name);
  }
}

}  // namespace sheetlight::ui

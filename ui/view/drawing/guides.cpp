#include "ui/view/drawing/guides.hpp"

#include <cmath>

#include <vtkActor.h>
#include <vtkCellArray.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>

namespace sheetlight::ui {
namespace {

/// Lines or triangles with a colour at each corner.
class Drawing {
 public:
  Drawing() { colours_->SetNumberOfComponents(4); }

  void add(std::initializer_list<std::pair<Eigen::Vector3d, QColor>> corners) {
    cells_->InsertNextCell(static_cast<int>(corners.size()));
    for (const auto& [point, tint] : corners) {
      cells_->InsertCellPoint(points_->InsertNextPoint(point.data()));
      colours_->InsertNextTuple4(tint.red(), tint.green(), tint.blue(), tint.alpha());
      bounds_mm.extend(point);
    }
    lines_ = corners.size() == 2;
  }
  void line(const Eigen::Vector3d& from, const Eigen::Vector3d& to, const QColor& tint) {
    add({{from, tint}, {to, tint}});
  }

  void show_in(vtkActor& actor) {
    vtkNew<vtkPolyData> data;
    data->SetPoints(points_);
    data->GetPointData()->SetScalars(colours_);
    if (lines_) {
      data->SetLines(cells_);
    } else {
      data->SetPolys(cells_);
    }
    actor.GetMapper()->SetInputDataObject(data);
    actor.SetVisibility(points_->GetNumberOfPoints() > 0);
  }

  Eigen::AlignedBox3d bounds_mm;

 private:
  vtkNew<vtkPoints> points_;
  vtkNew<vtkCellArray> cells_;
  vtkNew<vtkUnsignedCharArray> colours_;
  bool lines_ = true;
};

void add_grid(Drawing& drawing, const Scene& scene) {
  if (scene.bulk_mm.isEmpty()) return;
  const double step = scene.grid_step_mm();
  const double floor_z = (scene.viewpoint.up_z > 0 ? scene.bulk_mm.min() : scene.bulk_mm.max()).z() -
                         scene.viewpoint.up_z * step / 20;
  const auto edge = [&](const Eigen::Vector3d& corner, double outward) {
    return Eigen::Vector3d((std::round(corner.x() / step) + outward) * step,
                           (std::round(corner.y() / step) + outward) * step, floor_z);
  };
  const Eigen::Vector3d low = edge(scene.bulk_mm.min(), -2);
  const Eigen::Vector3d high = edge(scene.bulk_mm.max(), 2);
  const QColor tint = current_theme() == Theme::Dark ? colour(Colour::Border).darker(115)
                                                     : colour(Colour::Border).darker(104);
  for (int axis = 0; axis < 2; ++axis) {
    for (int i = 0; i <= std::lround((high[axis] - low[axis]) / step); ++i) {
      Eigen::Vector3d from = low;
      Eigen::Vector3d to = high;
      from[axis] = to[axis] = low[axis] + i * step;
      drawing.line(from, to, tint);
    }
  }
}

}  // namespace

Guides::Guides(vtkRenderer& renderer) {
  for (vtkActor* actor : {lines_.Get(), sheet_.Get()}) {
    actor->SetMapper(vtkNew<vtkPolyDataMapper>());
    actor->GetProperty()->LightingOff();
    renderer.AddActor(actor);
  }
  lines_->ForceOpaqueOn();
  sheet_->ForceTranslucentOn();
}

Guides::~Guides() = default;

Eigen::AlignedBox3d Guides::update(const Scene& scene) {
  Drawing lines;
  Drawing sheet;
  add_grid(lines, scene);
  if (scene.rig) {
    const auto& corners = scene.rig->camera_corners_mm;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      lines.line(scene.rig->camera_mm, corners[i], colour(Colour::MutedText));
      lines.line(corners[i], corners[(i + 1) % corners.size()], colour(Colour::MutedText));
    }
    if (const auto& fan = scene.rig->fan_mm) {
      sheet.add({{(*fan)[0], colour(Colour::Laser, 170)},
                 {(*fan)[1], colour(Colour::Laser, 20)},
                 {(*fan)[2], colour(Colour::Laser, 20)}});
    }
  }
  lines.show_in(*lines_);
  sheet.show_in(*sheet_);
  return lines.bounds_mm.merged(sheet.bounds_mm);
}

}  // namespace sheetlight::ui

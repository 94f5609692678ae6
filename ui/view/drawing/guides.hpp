#pragma once

#include <vtkNew.h>

#include "ui/view/scene.hpp"

class vtkActor;
class vtkRenderer;

namespace sheetlight::ui {

/// What stands around the part: a grid beneath it, the camera, and the laser's sheet.
class Guides {
 public:
  explicit Guides(vtkRenderer& renderer);
  ~Guides();

  /// Returns the bounds of what it drew.
  Eigen::AlignedBox3d update(const Scene& scene);

 private:
  vtkNew<vtkActor> lines_;
  vtkNew<vtkActor> sheet_;
};

}  // namespace sheetlight::ui

#include "ui/pages/view/clip_bar.hpp"

#include <QComboBox>
#include <QPushButton>

#include "ui/view/cloud_view.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

int main_axis(const Eigen::Vector3d& normal) {
  int axis = 0;
  normal.cwiseAbs().maxCoeff(&axis);
  return axis;
}

}  // namespace

ClipBar::ClipBar(CloudView& view)
    : view_(view),
      axis_(make_choice({"x", "y", "z"})),
      position_(named("section_position", new NumberBox(-kFarthestTypedMm, kFarthestTypedMm, 2, tr("mm")))) {
  axis_->setCurrentIndex(1);
  position_->setToolTip(tr("Where the plane lies along its axis, in mm. Its handle drags it too."));
  QPushButton* flip = make_button(tr("Other side"));
  lay_out(this, QBoxLayout::LeftToRight, 0, 6,
          {make_caption(tr("Clip across")), axis_, make_caption(tr("at")), position_, flip, nullptr})
      ->setContentsMargins(kPanelMargin, 0, 8, 6);

  connect(axis_, &QComboBox::activated, this, [this] { set_clipping(true); });
  connect(position_, &NumberBox::valueChanged, this, [this](double value) {
    std::optional<SectionPlane> plane = view_.section();
    if (plane) plane->point_mm[main_axis(plane->normal)] = value;
    view_.set_section(plane);
  });
  connect(flip, &QPushButton::clicked, this, [this] {
    std::optional<SectionPlane> plane = view_.section();
    if (plane) plane->normal = -plane->normal;
    view_.set_section(plane);
  });
  connect(&view_, &CloudView::section_changed, this, &ClipBar::follow_plane);
  follow_plane();
}

void ClipBar::set_clipping(bool on) {
  const Eigen::AlignedBox3d box = view_.bounds_mm();
  const int axis = axis_->currentIndex();
  // The side toward the isometric view's eye is the one cut away.
  const Eigen::Vector3d normal = Eigen::Vector3d::Unit(axis) * (axis == 1 ? -1 : 1);
  view_.set_section(on && !box.isEmpty() ? std::optional(SectionPlane{box.center(), normal}) : std::nullopt);
}

void ClipBar::follow_plane() {
  const std::optional<SectionPlane> plane = view_.section();
  setVisible(plane.has_value());
  if (!plane) return;
  axis_->setCurrentIndex(main_axis(plane->normal));
  position_->show_value(plane->point_mm[main_axis(plane->normal)]);
}

}  // namespace sheetlight::ui

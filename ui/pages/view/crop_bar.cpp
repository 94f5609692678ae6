#include "ui/pages/view/crop_bar.hpp"

#include <QGridLayout>
#include <QPushButton>
#include <algorithm>

#include "core/cloud/cloud_edit.hpp"
#include "ui/session/session.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/task.hpp"

namespace sheetlight::ui {

CropBar::CropBar(Document& document, Session& session, CloudView& view, Task& task, Banner& banner)
    : document_(document), session_(session), view_(view), task_(task), banner_(banner) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(kPanelMargin, 0, 8, 6);
  grid->setSpacing(5);
  grid->addWidget(make_caption(tr("From")), 0, 0);
  grid->addWidget(make_caption(tr("To")), 1, 0);
  for (int i = 0; i < 6; ++i) {
    const int axis = i / 2;
    const QChar letter('x' + axis);
    NumberBox* limit = limits_[i] = new NumberBox(-kFarthestTypedMm, kFarthestTypedMm, 2, tr("mm"));
    limit->setObjectName(QString(i % 2 == 0 ? "crop_min_%1" : "crop_max_%1").arg(letter));
    limit->setToolTip(
        (i % 2 == 0 ? tr("The least %1 that is kept, in mm") : tr("The greatest %1 that is kept, in mm"))
            .arg(letter));
    limit->setPrefix(letter + QString("  "));
    grid->addWidget(with_width(limit, 15), i % 2, axis + 1);
    connect(limit, &NumberBox::valueChanged, this, [this, i, axis](double value) {
      std::optional<Eigen::AlignedBox3d> box = view_.crop_box();
      if (!box) return;
      box->min()[axis] = i % 2 == 0 ? value : std::min(box->min()[axis], value);
      box->max()[axis] = i % 2 == 1 ? value : std::max(box->max()[axis], value);
      view_.set_crop_box(box);
    });
  }
  QPushButton* apply = named("crop_apply", make_button(tr("Keep inside"), {}, Role::Primary));
  apply->setToolTip(tr("Remove the selected scan's points outside the box. This can be undone."));
  QPushButton* limit_scans = make_button(tr("Limit scans"));
  limit_scans->setToolTip(tr("Keep only what is inside this box in the scans to come"));
  connect(apply, &QPushButton::clicked, this, &CropBar::crop);
  connect(limit_scans, &QPushButton::clicked, this, [this] {
    ScanSettings settings = session_.settings();
    const Eigen::AlignedBox3d box = *view_.crop_box();
    settings.options.crop.box_mm = {box.min().x(), box.min().y(), box.min().z(),
                                    box.max().x(), box.max().y(), box.max().z()};
    session_.set_settings(settings);
    banner_.show_message(
        Banner::Kind::Success,
        tr("Scans will keep only what is inside this box. Clear it under Limits on the Scan page."));
  });
  grid->setColumnStretch(4, 1);
  grid->addWidget(apply, 0, 5);
  grid->addWidget(limit_scans, 1, 5);
  connect(&view_, &CloudView::crop_box_changed, this, &CropBar::follow_box);
  follow_box();
}

void CropBar::follow_box() {
  const std::optional<Eigen::AlignedBox3d> box = view_.crop_box();
  setVisible(box.has_value());
  if (!box) return banner_.clear();
  for (int i = 0; i < 6; ++i) limits_[i]->show_value((i % 2 == 0 ? box->min() : box->max())[i / 2]);
}

void CropBar::crop() {
  const Scan* scan = document_.selected();
  if (scan == nullptr || !view_.crop_box()) return;
  banner_.clear();
  task_.run(
      tr("Cropping"),
      [cloud = scan->cloud, box = *view_.crop_box()](const Progress&) {
        return std::make_shared<const PointCloud>(sheetlight::crop(*cloud, box));
      },
      [this, id = scan->id](std::shared_ptr<const PointCloud> cropped) {
        if (cropped->empty()) {
          banner_.show_error(tr("The box holds no point of the selected scan, so nothing was changed."));
          return;
        }
        view_.set_crop_box({});
        document_.replace_cloud(id, std::move(cropped), tr("Crop"));
      });
}

}  // namespace sheetlight::ui

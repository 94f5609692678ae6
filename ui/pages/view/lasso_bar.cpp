#include "ui/pages/view/lasso_bar.hpp"

#include <QPushButton>
#include <QShortcut>

#include "core/cloud/cloud_edit.hpp"
#include "ui/document/document.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/view/lasso.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/task.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

LassoBar::LassoBar(Document& document, CloudView& view, Task& task, Banner& banner)
    : document_(document), view_(view), task_(task), banner_(banner) {
  QPushButton* inside = named("lasso_delete", make_button(tr("Delete inside"), {}, Role::Primary));
  QPushButton* outside = named("lasso_keep", make_button(tr("Keep inside")));
  inside->setToolTip(tr("Remove the selected scan's points within the outline, at any depth (Delete)"));
  outside->setToolTip(tr("Remove the selected scan's points outside the outline"));
  lay_out(this, QBoxLayout::LeftToRight, 0, 6,
          {make_caption(tr("Drag around the points.")), nullptr, outside, inside})
      ->setContentsMargins(kPanelMargin, 0, 8, 6);
  connect(inside, &QPushButton::clicked, this, [this] { delete_points(true); });
  connect(outside, &QPushButton::clicked, this, [this] { delete_points(false); });
  connect(new QShortcut(QKeySequence::Delete, &view_, nullptr, nullptr, Qt::WidgetShortcut),
          &QShortcut::activated, inside, &QPushButton::click);
  const auto follow = [=, this] {
    setVisible(view_.lassoing());
    for (QWidget* button : {inside, outside})
      set_unavailable(button, view_.lasso() ? QString() : tr("Drag an outline on the view first."));
  };
  connect(&view_, &CloudView::lasso_changed, this, follow);
  follow();
}

void LassoBar::delete_points(bool inside) {
  const Scan* scan = document_.selected();
  if (scan == nullptr || !view_.lasso()) return;
  if (!scan->visible) return banner_.show_error(tr("The selected scan is hidden. Select the one in view."));
  banner_.clear();
  task_.run(
      tr("Deleting points"),
      [cloud = scan->cloud, lasso = *view_.lasso(), inside](const Progress&) {
        auto rest = std::make_shared<PointCloud>(*cloud);
        keep_only(*rest, lasso.survivors(*cloud, inside));
        return rest;
      },
      [this, id = scan->id, before = scan->cloud](std::shared_ptr<PointCloud> rest) {
        const Scan* now = document_.find(id);
        const auto gone = static_cast<std::int64_t>(before->size() - rest->size());
        if (now == nullptr || now->cloud != before)
          return banner_.show_error(tr("The scan was changed meanwhile. Try again."));
        if (gone == 0 || rest->empty()) {
          return banner_.show_error(gone == 0
                                        ? tr("That would delete no point of the selected scan.")
                                        : tr("That would delete the whole scan, so nothing was changed."));
        }
        view_.set_lassoing(view_.lassoing());
        document_.replace_cloud(id, std::move(rest), tr("Delete points"));
        banner_.show_message(Banner::Kind::Success,
                             tr("Deleted %1 points. Ctrl+Z brings them back.").arg(count_text(gone)));
      });
}

}  // namespace sheetlight::ui

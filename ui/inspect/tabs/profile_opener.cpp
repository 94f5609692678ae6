#include "ui/inspect/tabs/profile_opener.hpp"

#include <QAbstractButton>

#include "ui/profile/profile_dialog.hpp"

namespace sheetlight::ui {
namespace {

struct CutScan {
  std::shared_ptr<const PointCloud> cloud;
  Eigen::Isometry3d plan_from_scan = Eigen::Isometry3d::Identity();
};

/// Nothing while the part is still being found.
std::optional<CutScan> scan_to_cut(const Workbench& bench) {
  const Scan* scan = bench.document.selected();
  if (scan == nullptr) return std::nullopt;
  if (!bench.inspector.plan().anchor) return CutScan{scan->cloud};
  if (!bench.inspector.run()) return std::nullopt;
  return CutScan{scan->cloud, bench.inspector.run()->inspection.plan_from_scan()};
}

}  // namespace

void open_profiles_with(QAbstractButton* button, const Workbench& bench) {
  const auto shown = std::make_shared<CutScan>();
  QObject::connect(button, &QAbstractButton::clicked, button, [button, bench, shown] {
    bench.pointer.cancel();
    const std::optional<CutScan> scan = scan_to_cut(bench);
    if (!scan) return bench.banner.show_error(ProfileDialog::tr("Wait until the plan has found the part."));
    auto* dialog = button->findChild<ProfileDialog*>();
    if (dialog == nullptr) dialog = new ProfileDialog(bench.document, button);
    *shown = *scan;
    if (const std::optional<SectionPlane> plane = bench.view.section()) {
      dialog->show_cloud(scan->cloud, scan->plan_from_scan, plane->normal, plane->point_mm);
    } else {
      dialog->show_cloud(scan->cloud, scan->plan_from_scan);
    }
    dialog->show();
    dialog->raise();
  });
  QObject::connect(&bench.inspector, &Inspector::changed, button, [button, bench, shown] {
    auto* dialog = button->findChild<ProfileDialog*>();
    if (dialog == nullptr || !dialog->isVisible()) return;
    if (bench.document.selected() == nullptr) dialog->close();
    const std::optional<CutScan> scan = scan_to_cut(bench);
    if (!scan || (scan->cloud == shown->cloud && scan->plan_from_scan.isApprox(shown->plan_from_scan)))
      return;
    *shown = *scan;
    dialog->show_cloud(scan->cloud, scan->plan_from_scan);
  });
}

}  // namespace sheetlight::ui

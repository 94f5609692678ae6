#include <QAction>
#include <QListWidget>
#include <QMouseEvent>
#include <QTabBar>
#include <QTest>
#include <QTextBrowser>
#include <QToolButton>
#include <QTreeWidget>

#include "core/cloud/cloud_edit.hpp"
#include "core/inspect/plan.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/gui/operator.hpp"
#include "tests/measure/surfaces.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::test {
namespace {

/// Nothing was seen through its hole, at (5, 2).
std::shared_ptr<const PointCloud> pierced_plate(double hole_mm) {
  const auto height = [=](double x, double y) {
    return std::hypot(x - 5, y - 2) < hole_mm / 2 ? double{NAN} : 4.0;
  };
  return std::make_shared<const PointCloud>(
      PointCloud{.points_mm = Surfaces().relief(40, 30, 0.2, height).points});
}

Json hole_plan(double nominal_mm) {
  return Json::parse(R"({"format": "sheetlight-plan", "version": 1, "name": "Plate", "measurements": [
      {"name": "Bore", "type": "hole", "at_mm": [5, 2, 4], "checks": [{"tolerance": 0.5, "nominal": )" +
                         std::to_string(nominal_mm) + "}]}]}",
                     "plan");
}

class ToolsGui : public Operator {
 protected:
  void show(std::shared_ptr<const PointCloud> cloud) {
    open_window();
    window->document().add_finished_scan("Plate", std::move(cloud));
    click("step_inspect");
    settle();
  }

  void draw_around(const std::vector<Eigen::Vector3d>& corners_mm) const {
    ui::CloudView& view = window->view();
    QTest::mousePress(&view, Qt::LeftButton, {}, view.project(corners_mm[0])->toPoint());
    for (const Eigen::Vector3d& corner : corners_mm) {
      const QPointF at = view.project(corner).value();
      QMouseEvent move(QEvent::MouseMove, at, view.mapToGlobal(at), Qt::NoButton, Qt::LeftButton, {});
      QApplication::sendEvent(&view, &move);
    }
    QTest::mouseRelease(&view, Qt::LeftButton, {}, view.project(corners_mm.back())->toPoint());
  }

  [[nodiscard]] std::string listed(int row) const {
    return find<QListWidget>("scan_list").item(row)->data(Qt::AccessibleTextRole).toString().toStdString();
  }
};

TEST_F(ToolsGui, MeasuresAHoleThatIsClickedInside) {
  show(pierced_plate(12));
  click("measure_hole");
  QTest::mouseClick(&window->view(), Qt::LeftButton, {}, {5, window->view().height() / 2});
  click_part({5.5, 2, 4});
  wait_until("the hole", [&] { return !window->document().plan().is_null(); });
  settle();
  const Plan plan = plan_from_json(window->document().plan());
  EXPECT_LT((plan.items.at(0).request.at_mm.at(0) - Eigen::Vector3d(5.5, 2, 4)).norm(), 0.5);
  EXPECT_CONTAINS(window->view().annotations().at(0).text.toStdString(), "Ø 1");
}

TEST_F(ToolsGui, DeletesWhatTheLassoHoldsAndUndoesIt) {
  show(pierced_plate(0));
  const std::size_t all = window->document().selected()->cloud->size();
  click("lasso_tool");
  settle();
  EXPECT_FALSE(find("lasso_delete").isEnabled());
  draw_around({{-10, -10, 4}, {10, -10, 4}, {-10, 10, 4}});
  review("lasso");
  click("lasso_delete");
  settle();
  const PointCloud& rest = *window->document().selected()->cloud;
  EXPECT_NEAR(static_cast<double>(all - rest.size()), 200 / (0.2 * 0.2), 150);
  EXPECT_TRUE(crop(rest, {Eigen::Vector3d(-9, -9, 0), Eigen::Vector3d(-1, -1, 9)}).empty());
  press(QKeySequence::Undo);
  settle();
  draw_around({{-10, -10, 4}, {10, -10, 4}, {-10, 10, 4}});
  click("lasso_keep");
  settle();
  EXPECT_NEAR(static_cast<double>(window->document().selected()->cloud->size()), 200 / (0.2 * 0.2), 150);
}

TEST_F(ToolsGui, ListsSerialTimeAndVerdictAndMovesNoControlForThem) {
  open_window();
  ui::Document& document = window->document();
  document.set_plan(hole_plan(12), "Plan");
  click("step_inspect");
  choose("inspect_tabs", "Plan");
  type("record_serial", "A-7");
  click("step_scan");
  settle();
  const auto places = [&] {
    return std::vector{find("scan_start").mapTo(window.get(), QPoint()),
                       find("scan_export").mapTo(window.get(), QPoint())};
  };
  const std::vector<QPoint> before = places();
  const Json origin = Json::object({{"time", "2021-03-04T12:00:00Z"}});
  document.add_finished_scan("Good", pierced_plate(12), origin);
  window->banner().show_error("Something went wrong.");
  settle();
  EXPECT_TRUE(find("scan_verdict").isVisible());
  EXPECT_EQ(places(), before);

  document.add_finished_scan("Bad", pierced_plate(9), origin);
  click("step_inspect");
  settle();
  EXPECT_CONTAINS(listed(0), "Good, A-7, 2021-03-0");
  EXPECT_CONTAINS(listed(0), "PASS");
  EXPECT_CONTAINS(listed(1), "FAIL");
  review("scan-list");
  // Another plan has judged only the selected scan.
  document.set_plan(hole_plan(9), "Plan");
  settle();
  EXPECT_EQ(listed(0).find("PASS"), std::string::npos);
  EXPECT_CONTAINS(listed(1), "PASS");
}

TEST_F(ToolsGui, ShowsOnePartAtATimeAsTheListIsSteppedThrough) {
  show(pierced_plate(12));
  ui::Document& document = window->document();
  document.add_finished_scan("Next", pierced_plate(9));
  find<QListWidget>("scan_list").setCurrentRow(0);
  EXPECT_EQ(document.selected()->name, "Plate");
  EXPECT_TRUE(document.scans()[0].visible);
  EXPECT_FALSE(document.scans()[1].visible);
}

TEST_F(ToolsGui, TicksNoMeasurementOfAScanThatWasCutShort) {
  show(pierced_plate(12));
  window->document().set_plan(hole_plan(12), "Plan");
  const auto row_says = [&] {
    settle();
    return find<QTreeWidget>("results").topLevelItem(0)->data(0, Qt::AccessibleDescriptionRole).toString();
  };
  EXPECT_EQ(row_says(), "PASS");
  auto cut = std::make_shared<PointCloud>(*pierced_plate(12));
  cut->facts.complete = false;
  window->document().add_finished_scan("Cut", cut);
  EXPECT_EQ(row_says(), "INVALID");
  review("inspect-invalid");
}

TEST_F(ToolsGui, HasRoomForTheNameOfEveryTool) {
  show(pierced_plate(12));
  auto& sets = find<QTabBar>("tool_sets");
  int tools = 0;
  for (int set = 0; set < sets.count(); ++set) {
    sets.setCurrentIndex(set);
    settle();
    for (const QToolButton* tool : window->findChildren<QToolButton*>()) {
      if (!tool->isVisible() || !tool->objectName().startsWith("measure_")) continue;
      ++tools;
      EXPECT_GE(tool->width(), tool->sizeHint().width()) << qPrintable(tool->text());
      EXPECT_LE(tool->mapTo(window.get(), tool->rect().topRight()).x(), window->width())
          << qPrintable(tool->text());
    }
  }
  EXPECT_GT(tools, 30);
}

TEST_F(ToolsGui, SavesAReportWithThePartNumberAndALogo) {
  write_png(folder / "logo.png", Image(40, 20, PixelFormat::Mono8).view());
  show(pierced_plate(12));
  window->document().set_plan(hole_plan(12), "Plan");
  choose("inspect_tabs", "Plan");
  type("plan_part_number", "PN-4711");
  type("plan_revision", "C");
  type("record_logo", ui::path_text(folder / "logo.png"));
  settle();
  for (const char* name : {"report.html", "report.pdf"}) {
    pick_file(folder / name, [&] { click("record_report"); });
    settle();
  }
  type("record_logo", "");
  for (const char* part : {"<td>PN-4711</td>", "<td>C</td>", R"(alt="Logo")"})
    EXPECT_CONTAINS(read_file(folder / "report.html"), part);
  EXPECT_TRUE(read_file(folder / "report.pdf").starts_with("%PDF"));
}

TEST_F(ToolsGui, HelpsWithTheManualAndTheKeys) {
  open_window();
  press(Qt::Key_F1);
  auto& pages = find<QTextBrowser>("manual_pages");
  EXPECT_CONTAINS(pages.toPlainText().toStdString(), "Operator's guide");
  emit pages.anchorClicked(QUrl("formats/plan.md#the-report"));
  EXPECT_CONTAINS(pages.toPlainText().toStdString(), "Plans, logs and reports");
  emit pages.anchorClicked(QUrl("../stages.md"));
  EXPECT_CONTAINS(pages.toPlainText().toStdString(), "GRBL");
  const auto& contents = find<QListWidget>("manual_contents");
  QStringList indexed{"README.md"};
  for (int i = 0; i < contents.count(); ++i) indexed << contents.item(i)->data(Qt::UserRole).toString();
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_path("docs"))) {
    const QString page = ui::path_text(file.path().lexically_relative(source_path("docs")));
    EXPECT_TRUE(!page.endsWith(".md") || indexed.contains(page))
        << qPrintable(page) << " is not in the index";
  }
  window->findChild<QAction*>("help_keys")->trigger();
  for (const char* line : {"F5", "Start or resume", "Alt+2", "Orbit"})
    EXPECT_CONTAINS(find<QTextBrowser>("keys_text").toPlainText().toStdString(), line);
}

}  // namespace
}  // namespace sheetlight::test

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QLocale>
#include <QRegularExpression>
#include <QSettings>
#include <QTabWidget>
#include <QTest>
#include <QTimer>
#include <QToolButton>
#include <QTreeWidget>
#include <QUndoStack>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/inspect/plan.hpp"
#include "tests/inspect/scanned.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/program.hpp"
#include "ui/document/document.hpp"
#include "ui/inspect/inspect_panel.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/plot.hpp"

namespace sheetlight::test {
namespace {

using namespace ui;

constexpr int kPatienceMs = 120'000;

/// A plate with a hole, and a ball beside it.
std::shared_ptr<const PointCloud> plate_and_ball(
    double hole_mm, const Eigen::Isometry3d& pose = Eigen::Isometry3d::Identity()) {
  const auto plate = [=](double x, double y) {
    if (std::hypot(x - 15, y) < 6) return double{NAN};
    return std::abs(x + 8) < 12 && std::abs(y) < 10 && std::hypot(x + 10, y - 3) > hole_mm / 2 ? 4.0 : 0.0;
  };
  return std::make_shared<const PointCloud>(PointCloud{
      .points_mm = Surfaces().relief(50, 30, 0.2, plate).cap({15, 0, 6}, 12, 80, 5000).move(pose).points});
}

std::unique_ptr<QApplication> start_application(const Path& settings_folder) {
  static int count = 1;
  static std::string name = "inspect_panel_tests";
  static std::array<char*, 2> arguments{name.data(), nullptr};

  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings_folder.c_str());
  QLocale::setDefault(QLocale::c());
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  CloudView::prepare_application();
  auto application = std::make_unique<QApplication>(count, arguments.data());
  QApplication::setOrganizationName("Sheetlight");
  application->setStyleSheet({});  // an earlier test's outlives its application
  apply_theme(Theme::Dark);
  return application;
}

class Panel : public testing::Test {
 protected:
  enum Tab { kPrepare, kMeasure, kCompare, kPlan };

  Panel() {
    auto* layout = new QHBoxLayout(&window);
    layout->addWidget(view);
    layout->addWidget(panel);
    panel->setFixedWidth(340);
    QObject::connect(&document, &Document::scans_changed, view, [this] {
      std::vector<ShownCloud> shown;
      for (const Scan& scan : document.scans()) {
        if (scan.visible) shown.push_back({scan.id, scan.cloud});
      }
      view->set_clouds(shown);
    });
    window.resize(1200, 640);
    window.show();
  }

  template <class Widget>
  Widget& the(const char* name) {
    auto* widget = panel->findChild<Widget*>(name);
    if (widget == nullptr) throw std::logic_error(std::string("there is no ") + name);
    return *widget;
  }

  void wait() {
    ASSERT_TRUE(QTest::qWaitFor([this] { return !panel->busy(); }, kPatienceMs));
  }

  void scan(std::shared_ptr<const PointCloud> cloud) {
    panel->set_scanning(true);
    EXPECT_TRUE(view->annotations().empty());
    document.add_finished_scan("Scan", std::move(cloud), Json::object({{"rig_hash", "f00d"}}));
    panel->set_scanning(false);
    wait();
  }

  void open(Tab tab) { the<QTabWidget>("inspect_tabs").setCurrentIndex(tab); }

  void press(const char* name) {
    auto& button = the<QAbstractButton>(name);
    QApplication::processEvents();
    ASSERT_TRUE(button.isEnabled() && button.visibleRegion() == button.rect())
        << name << " is disabled or clipped";
    QTest::mouseClick(&button, Qt::LeftButton, {}, QPoint(8, button.height() / 2));
    wait();
  }

  /// Presses a button, and gives the file dialog that follows this path.
  void press(const char* name, const Path& path) {
    bool asked = false;
    QTimer answer;
    answer.callOnTimeout([&] {
      auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
      if (dialog == nullptr || std::exchange(asked, true)) return;
      dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path.c_str());
      static_cast<QDialog*>(dialog)->accept();
    });
    answer.start(10);
    press(name);
    EXPECT_TRUE(asked) << name << " asked for no file: " << message();
  }

  void measure(const char* tool, const std::vector<Eigen::Vector3d>& places_mm) {
    view->look(StandardView::Top);
    ASSERT_TRUE(QTest::qWaitFor([this] { return view->statistics().settled; }, kPatienceMs));
    press(tool);
    for (const Eigen::Vector3d& place : places_mm) {
      bool picked = false;
      const QObject listener;
      QObject::connect(view, &CloudView::point_picked, &listener, [&] { picked = true; });
      QTest::mouseClick(view, Qt::LeftButton, {}, view->project(place).value_or(QPointF()).toPoint());
      ASSERT_TRUE(QTest::qWaitFor([&] { return picked; }, kPatienceMs));
    }
    wait();
  }

  void type(const char* name, const QString& text) {
    auto& field = the<QWidget>(name);
    QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(&field, text);
    QTest::keyClick(&field, Qt::Key_Return);
    wait();
  }

  void choose(const char* name, int index) {
    auto& box = the<QComboBox>(name);
    box.setCurrentIndex(index);
    emit box.activated(index);
    wait();
  }

  /// The number in the view's label of that name.
  double labelled(const QString& name) {
    for (const Annotation& annotation : view->annotations()) {
      if (annotation.text.section('\n', 0, 0) == name)
        return annotation.text.section('\n', 1).section(' ', -2, -2).toDouble();
    }
    return NAN;
  }

  std::string message() { return the<Banner>("inspect_banner").text().toStdString(); }

  /// For a person to look at: into the folder that SHEETLIGHT_SCREENSHOTS names, in both themes.
  void photograph(const QString& name) {
    const QString target = qEnvironmentVariable("SHEETLIGHT_SCREENSHOTS");
    if (target.isEmpty()) return;
    view->look(StandardView::Isometric);
    for (const Theme theme : {Theme::Light, Theme::Dark}) {
      apply_theme(theme);
      QTest::qWait(900);
      window.grab().save(target + "/" + name + (theme == Theme::Light ? "-light.png" : "-dark.png"));
    }
  }

  TemporaryFolder folder;
  std::unique_ptr<QApplication> application = start_application(folder.path());
  Document document;
  QWidget window;
  CloudView* view = new CloudView(&window);
  InspectPanel* panel = new InspectPanel(document, *view, &window);
};

TEST_F(Panel, MeasuresWhatIsPointedAtAndUndoesIt) {
  EXPECT_CONTAINS(the<QWidget>("measure_sphere").toolTip().toStdString(), "Scan a part");
  photograph("empty");
  scan(plate_and_ball(6));
  measure("measure_sphere", {{15, 1, 12}});
  measure("measure_hole", {{-6.6, 3, 4}});
  measure("measure_step", {{-2, -5, 4}, {7, -12, 0}});
  measure("measure_distance", {{-6.6, 3, 4}, {14, -1, 12}});
  EXPECT_NEAR(labelled("Sphere 1"), 12, 0.01);
  EXPECT_NEAR(labelled("Hole 1"), 6, 0.067);
  EXPECT_NEAR(labelled("Step 1"), 4, 0.01);
  EXPECT_NEAR(labelled("Distance 1"), std::hypot(25, 3), 0.05);
  EXPECT_EQ(panel->verdict(), Verdict::None);

  measure("measure_sphere", {{7, -12, 0}});
  EXPECT_CONTAINS(message(), "no sphere");
  auto& list = the<QTreeWidget>("results");
  EXPECT_EQ(list.topLevelItemCount(), 4);
  photograph("measured");

  list.setCurrentItem(list.topLevelItem(0));
  type("measurement_name", "<b>Ball");
  EXPECT_NEAR(labelled("<b>Ball"), 12, 0.01);
  the<QAction>("remove_measurement").trigger();
  wait();
  EXPECT_EQ(list.topLevelItemCount(), 2) << "the distance goes with its ball";
  document.undo_stack().undo();
  wait();
  EXPECT_EQ(view->annotations().size(), 4U);

  measure("measure_section", {{-22, 3, 0}, {23, 3, 0}});
  const auto& plot = the<Plot>("section_plot");
  EXPECT_TRUE(QTest::qWaitFor([&] { return !plot.series().empty() && plot.series()[0].points.size() > 200; },
                              kPatienceMs));
  photograph("section");
}

TEST_F(Panel, MeasuresFacesCylindersHolesAndVolume) {
  // A ramp of 45 degrees, half a rod and a drilled block, on a table.
  const auto part = [](double x, double y) {
    if (std::abs(y) > 10) return 0.0;
    if (x > -30 && x < -20) return x + 30;
    if (std::abs(x) < 6) return std::sqrt(36 - x * x);
    return x > 14 && x < 30 && std::hypot(x - 22, y) > 3 ? 4.0 : 0.0;
  };
  scan(std::make_shared<const PointCloud>(
      PointCloud{.points_mm = Surfaces().relief(80, 40, 0.2, part).points}));
  measure("measure_plane", {{-25, 0, 5}});
  EXPECT_LT(labelled("Plane 1"), 0.2) << message();
  measure("measure_cylinder", {{0, 0, 6}});
  EXPECT_NEAR(labelled("Cylinder 1"), 12, 0.02) << message();
  measure("measure_angle", {{-25, 2, 5}, {10, -15, 0}});
  measure("measure_holes", {});
  measure("measure_volume", {});

  const QTreeWidget& list = the<QTreeWidget>("results");
  const auto listed = [&](const QString& name) {
    const QList<QTreeWidgetItem*> rows = list.findItems(name, Qt::MatchExactly);
    if (rows.isEmpty()) return double{NAN};
    return QRegularExpression("[0-9.]+").match(rows[0]->text(list.columnCount() - 1)).captured().toDouble();
  };
  EXPECT_NEAR(listed("Angle 1"), 45, 0.1) << message();
  EXPECT_EQ(listed("All holes 1"), 1) << message();
  EXPECT_NEAR(listed("Volume 1"), 1000 + 360 * std::numbers::pi + 1280 - 36 * std::numbers::pi, 70)
      << message();
}

TEST_F(Panel, APlanMadeHereJudgesAndRecordsEveryLaterScan) {
  scan(plate_and_ball(6));
  measure("measure_hole", {{-6.6, 3, 4}});
  choose("limits_form", 1);
  type("limits_second", "0,08");
  EXPECT_EQ(panel->verdict(), Verdict::Pass);
  const Plan plan = plan_from_json(document.plan());
  EXPECT_TRUE(plan.anchor);
  EXPECT_NEAR(plan.items.at(0).checks.at(0).max.value_or(0), 6.08, 1e-9);

  open(kPlan);
  type("record_serial", "A/099");
  press("record_count_up");
  type("record_log", (folder / "log.csv").c_str());
  type("record_reports", folder.path().c_str());
  panel->hide();
  scan(plate_and_ball(6, pose_of({6, -3, 0}, 25, {0, 0, 1})));
  EXPECT_EQ(panel->verdict(), Verdict::Pass);
  scan(plate_and_ball(6.2, pose_of({-4, 2, 0}, -10, {0, 0, 1})));
  EXPECT_EQ(panel->verdict(), Verdict::Fail);
  EXPECT_EQ(panel->summary(), "Failed: Hole 1");
  EXPECT_EQ(view->annotations().at(0).tint, Colour::Fail);
  const std::string log = read_file(folder / "log.csv");
  for (const char* part : {"A/099,,pass", "A/100,,fail,Hole 1", "f00d"}) EXPECT_CONTAINS(log, part);
  EXPECT_EQ(QDir(folder.path().c_str()).entryList({"A_*.html"}).size(), 2);

  panel->save_plan(folder / "plan.json");
  panel->show();
  press("plan_new");
  EXPECT_EQ(panel->verdict(), Verdict::None);
  panel->open_plan(folder / "log.csv");
  wait();
  EXPECT_CONTAINS(message(), "log.csv");
  panel->open_plan(folder / "plan.json");
  wait();
  EXPECT_EQ(panel->verdict(), Verdict::Fail);
}

TEST_F(Panel, APlanMadeByClickingGivesTheCommandsVerdict) {
  scan(plate_and_ball(6));
  scan(plate_and_ball(6));
  measure("measure_hole", {{-6.6, 3, 4}});
  choose("limits_form", 1);
  open(kCompare);
  type("compare_tolerance", "0.15");
  press("compare_plan", folder / "golden.ply");
  choose("limits_form", 4);
  type("limits_first", "99");
  EXPECT_EQ(panel->verdict(), Verdict::Pass) << panel->summary().toStdString() << message();
  photograph("comparison-in-plan");
  open(kPlan);
  press("plan_save", folder / "Bracket.json");
  EXPECT_CONTAINS(read_file(folder / "Bracket.json"), R"("golden.ply")");
  type("record_log", (folder / "log.csv").c_str());

  PointCloud swollen = *plate_and_ball(6);
  for (Eigen::Vector3f& point : swollen.points_mm) point.z() += point.z() > 11 ? 0.4F : 0;
  const Eigen::Isometry3d elsewhere = pose_of({5, -2, 0}, 20, {0, 0, 1});
  transform(swollen, elsewhere);
  for (const auto& [part, failed] :
       {std::pair(*plate_and_ball(6, elsewhere), "[]"), {swollen, R"(["Comparison 1"])"}}) {
    scan(std::make_shared<const PointCloud>(part));
    write_cloud(folder / "part.ply", part);
    const Json judged =
        run_sheetlight({"inspect", folder / "part.ply", "--plan", folder / "Bracket.json", "--json"}).json();
    EXPECT_EQ(judged["failed"].dump(), failed);
    EXPECT_EQ(panel->verdict(), judged["pass"].boolean() ? Verdict::Pass : Verdict::Fail);
    EXPECT_CONTAINS(read_file(folder / "log.csv"), ",Bracket," + judged["plan_hash"].text());
  }

  open(kCompare);
  press("compare_plan");
  EXPECT_CONTAINS(message(), "does not lie where the plan was made");
}

TEST_F(Panel, APlanGetsTheReferenceAndTheBoxAsTheyAreShown) {
  write_cloud(folder / "nominal.ply", *plate_and_ball(6));
  scan(plate_and_ball(10));
  open(kCompare);
  press("compare_open", folder / "nominal.ply");
  view->set_crop_box(Eigen::AlignedBox3d(Eigen::Vector3d(0, -20, -1), Eigen::Vector3d(30, 20, 20)));
  press("compare_apply");
  EXPECT_EQ(the<QLabel>("compare_share").text().toStdString(), "100.0% within ± 0.100 mm");
  EXPECT_TRUE(std::ranges::any_of(document.selected()->cloud->deviation_mm, [](float mm) {
    return std::abs(mm) > 1;
  })) << "the wider hole, outside the box, is coloured too";
  press("compare_plan");
  const PlanItem first = plan_from_json(document.plan()).items.at(0);
  EXPECT_EQ(first.reference, folder / "nominal.ply");
  EXPECT_TRUE(first.request.box_mm);

  const auto edited = plate_and_ball(8);
  document.replace_cloud(document.scans().back().id, edited, "Edit");
  open(kCompare);
  press("compare_plan", folder / "edited.ply");
  EXPECT_EQ(read_cloud(plan_from_json(document.plan()).items.at(1).reference).points_mm, edited->points_mm);
}

TEST_F(Panel, OffersTheCommandsOptions) {
  scan(plate_and_ball(6));
  press("measure_options");
  type("option_least_hole", "7");
  press("option_use_base");
  type("option_base", "5");
  measure("measure_holes", {});
  measure("measure_volume", {});
  const Plan plan = plan_from_json(document.plan());
  EXPECT_EQ(plan.items.at(0).request.holes.min_diameter_mm, 7);
  EXPECT_EQ(plan.items.at(1).request.base_z_mm, 5);
  photograph("options");

  document.set_plan({}, "New plan");
  PointCloud lit = *plate_and_ball(6, pose_of({60, 0, 0}, 0, {0, 0, 1}));
  lit.intensity.resize(lit.size());
  scan(std::make_shared<const PointCloud>(lit));
  open(kPrepare);
  choose("align_method", 2);
  press("align_merge");
  EXPECT_EQ(document.selected()->cloud->points_mm.back(), lit.points_mm.back());
  EXPECT_CONTAINS(message(), "left out: intensity");
  the<QWidget>("prepare_more").findChild<QToolButton*>()->click();
  type("clean_radius", "10");
  press("clean_apply");
  EXPECT_NEAR(bounds(*document.selected()->cloud).min().x(), -10, 0.2) << message();
  photograph("more");
}

TEST_F(Panel, PartsThatFollowAtOnceAreAllLogged) {
  document.set_plan(Json::parse(R"({"format": "sheetlight-plan", "version": 1, "measurements": [
    {"name": "Bore", "type": "hole", "at_mm": [-10, 3, 4], "checks": [{"nominal": 6, "tolerance": 0.1}]}]})",
                                "plan"),
                    "Plan");
  the<QLineEdit>("record_log").setText((folder / "log.csv").c_str());
  for (const double hole_mm : {6.3, 6.0}) {
    the<QLineEdit>("record_serial").setText(QString::number(hole_mm));
    document.add_finished_scan("Scan", plate_and_ball(hole_mm));
  }
  wait();
  for (const char* part : {",6.3,,fail", ",6,,pass"}) EXPECT_CONTAINS(read_file(folder / "log.csv"), part);
}

TEST_F(Panel, AlignsComparesAndCleans) {
  const auto domes = [](double x, double y) {
    const auto dome = [=](double at_x, double at_y, double radius) {
      return std::sqrt(std::max(radius * radius - std::pow(x - at_x, 2) - std::pow(y - at_y, 2), 0.0));
    };
    return dome(-14, -3, 9) + dome(4, 7, 6) + dome(16, -6, 7);
  };
  const auto reference = std::make_shared<const PointCloud>(
      PointCloud{.points_mm = Surfaces().relief(50, 30, 0.25, domes).points});
  PointCloud moved = *reference;
  transform(moved, pose_of({20, -8, 3}, 40, {0.2, 0.1, 1}));
  scan(reference);
  scan(std::make_shared<const PointCloud>(moved));
  open(kPrepare);
  press("align_apply");
  EXPECT_CONTAINS(message(), "Aligned");
  EXPECT_LT((document.selected()->cloud->points_mm[0] - reference->points_mm[0]).norm(), 0.1);
  photograph("prepare");

  open(kCompare);
  type("compare_tolerance", "0,15");
  press("compare_apply");
  EXPECT_EQ(view->colour_mode(), ColourMode::Deviation);
  EXPECT_EQ(the<QLabel>("compare_share").text().toStdString(), "100.0% within ± 0.150 mm");
  photograph("compare");

  open(kPrepare);
  press("clean_table");
  press("clean_apply");
  EXPECT_GT(bounds(*document.selected()->cloud).min().z(), 0.05) << message();
  document.undo_stack().undo();
  EXPECT_EQ(document.selected()->cloud->size(), reference->size());

  press("align_merge");
  EXPECT_EQ(document.selected()->cloud->size(), 2 * reference->size()) << message();
}

TEST_F(Panel, MakesAWatertightSolid) {
  scan(std::make_shared<const PointCloud>(
      PointCloud{.points_mm = Surfaces().cap({0, 0, 10}, 20, 180, 6000).points}));
  open(kPrepare);
  press("mesh_apply");
  EXPECT_CONTAINS(message(), "A watertight solid");

  scan(std::make_shared<const PointCloud>(PointCloud{.points_mm = {{0, 0, 0}}, .grid = {{}}}));
  EXPECT_EQ(the<QComboBox>("mesh_method").currentIndex(), 0) << "a scan is meshed on its grid again";
}

TEST_F(Panel, TheDemoPartPassesItsPlanAndIsMeshed) {
  scan(std::make_shared<const PointCloud>(scanned(sim::demo_simulation())));
  open(kPlan);
  press("plan_demo");
  EXPECT_EQ(panel->verdict(), Verdict::Pass) << panel->summary().toStdString();
  EXPECT_EQ(the<QLabel>("verdict").text(), "PASS");
  photograph("plan");
  open(kMeasure);
  auto& list = the<QTreeWidget>("results");
  list.setCurrentItem(list.topLevelItem(5));
  type("limits_first", "5.8");
  EXPECT_EQ(panel->summary(), "Failed: Hole B");
  EXPECT_LE(panel->minimumSizeHint().width(), 340);
  photograph("demo");

  document.set_plan({}, "New plan");
  open(kPrepare);
  press("mesh_apply");
  EXPECT_FALSE(document.selected()->cloud->faces.empty()) << message();
  document.undo_stack().undo();
  ASSERT_EQ(document.scans().size(), 1U);
  EXPECT_TRUE(document.scans()[0].visible);
}

}  // namespace
}  // namespace sheetlight::test

#pragma once

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QLocale>
#include <QRegularExpression>
#include <QSettings>
#include <QTabWidget>
#include <QTest>
#include <QToolButton>
#include <QTreeWidget>
#include <QUndoStack>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/inspect/plan.hpp"
#include "core/scan/backend.hpp"
#include "tests/inspect/scanned.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/hands.hpp"
#include "tests/support/program.hpp"
#include "ui/document/document.hpp"
#include "ui/inspect/inspect_panel.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/plot.hpp"

namespace sheetlight::test {

using namespace ui;

inline constexpr int kPatienceMs = 120'000;

/// A plate with a hole, and a ball beside it.
inline std::shared_ptr<const PointCloud> plate_and_ball(
    double hole_mm, const Eigen::Isometry3d& pose = Eigen::Isometry3d::Identity()) {
  const auto plate = [=](double x, double y) {
    if (std::hypot(x - 15, y) < 6) return double{NAN};
    return std::abs(x + 8) < 12 && std::abs(y) < 10 && std::hypot(x + 10, y - 3) > hole_mm / 2 ? 4.0 : 0.0;
  };
  return std::make_shared<const PointCloud>(PointCloud{
      .points_mm = Surfaces().relief(50, 30, 0.2, plate).cap({15, 0, 6}, 12, 80, 5000).move(pose).points});
}

inline std::unique_ptr<QApplication> start_application(const Path& settings_folder) {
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

/// The Inspect panel beside a 3D view, worked with mouse and keys.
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
    auto* widget = window.findChild<Widget*>(name);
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
    EXPECT_TRUE(answer_file_dialogs({path}, [&] { press(name); }))
        << name << " asked for no file: " << message();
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
    type_into(the<QWidget>(name), text);
    wait();
  }

  void choose(const char* name, const QString& entry) {
    auto& box = the<QComboBox>(name);
    const int index = box.findText(entry);
    ASSERT_GE(index, 0) << name << " has no " << entry.toStdString();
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

  void photograph(const QString& name) {
    view->look(StandardView::Isometric);
    save_screenshots(window, name);
  }

  TemporaryFolder folder;
  std::unique_ptr<QApplication> application = start_application(folder.path());
  Document document;
  QWidget window;
  CloudView* view = new CloudView(&window);
  InspectPanel* panel = new InspectPanel(document, *view, make_cpu_backend, &window);
};

}  // namespace sheetlight::test

#include <QComboBox>
#include <QPushButton>
#include <QTabWidget>
#include <QToolButton>
#include <QTreeWidget>
#include <atomic>
#include <list>
#include <thread>

#include "acquisition/simulator/demo.hpp"
#include "acquisition/stage/simulated_controller.hpp"
#include "calibration/exchange/export.hpp"
#include "calibration/exchange/import.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/wizard/wizard_fixture.hpp"
#include "ui/widgets/plot.hpp"

namespace sheetlight::test {
namespace {

const sim::Board kHeldBoard = sim::chess_board(9, 6, 5.5);

/// A live camera that shows whatever is held before it.
class HeldPictures final : public FrameSource {
 public:
  explicit HeldPictures(std::string serial) : serial_(std::move(serial)) {}

  void hold(Image picture) { shown_ = &pictures_.emplace_back(std::move(picture)); }

  [[nodiscard]] SourceInfo info() const override {
    return {.name = "held", .live = true, .camera = Json::object({{"serial", serial_}})};
  }
  void start(const std::shared_ptr<FrameAllocator>& /*allocator*/) override { running = true; }
  void stop() override { running = false; }
  Delivery next(Clock::duration timeout) override {
    if (timeout == Clock::duration::zero()) return {};
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const Image* picture = shown_;
    return picture ? Delivery{.frame = Frame{picture->view()}} : Delivery{};
  }

  std::atomic<bool> running = false;

 private:
  std::string serial_;
  std::list<Image> pictures_;
  std::atomic<const Image*> shown_ = nullptr;
};

class AsLive final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  [[nodiscard]] SourceInfo info() const override {
    SourceInfo info = SourceFilter::info();
    info.live = true;
    return info;
  }
};

TEST_F(Wizard, ANewcomerCalibratesTheDemoRig) {
  page->use_demo();
  page->set_active(true);
  auto* views = find<QTreeWidget>("views");
  const auto at_step = [&](const QString& step) {
    if (step == "board") until_hint("recognised");
    look(step);
    if (step != "camera") return;
    const auto bars = [&] { return find<ui::Plot>("residuals")->series().at(0).points.size(); };
    EXPECT_EQ(bars(), 12U);
    find<QTabWidget>("tabs")->setCurrentIndex(0);
    views->setCurrentItem(views->topLevelItem(3));
    look("view");
    click("remove");
    EXPECT_EQ(views->topLevelItemCount(), 11);

    click("solve");
    EXPECT_FALSE(find("step_board")->isEnabled());
    page->findChild<ui::TaskBar*>()->findChild<QToolButton*>()->click();
    until_usable("solve");
    EXPECT_FALSE(find("next")->isEnabled());
    click("solve");
    until_usable("next");
    EXPECT_EQ(bars(), 11U);
  };
  ASSERT_TRUE(walk_wizard(*page, folder / "démo rig.json", at_step));
  look("saved");

  const Rig rig = read_rig(folder / "démo rig.json");
  const Rig truth = sim::demo_rig();
  EXPECT_NEAR(rig.camera.fx, truth.camera.fx, 5);
  EXPECT_NEAR(rig.lasers.at(0).distance_mm, truth.lasers[0].distance_mm, 0.3);
  ASSERT_TRUE(rig.motion && rig.motion->up);
  EXPECT_GT(rig.motion->direction.dot(truth.motion->direction), 0.99999);
  EXPECT_GT(rig.motion->up->dot(*truth.motion->up), 0.99999);
  EXPECT_EQ(rig.motion->step, truth.motion->step);
  EXPECT_NEAR(rig.extra["verification"]["measured_mm"].number(), 25.4, 0.05);
  EXPECT_EQ(rig.extra["verification"]["rig_hash"].text(), rig_hash(rig));
  until([&] { return !std::filesystem::exists(folder / "session.json"); });
}

TEST_F(Wizard, CapturesLiveResumesAndNoticesAnotherCamera) {
  const sim::Renderer renderer(sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250}));
  auto camera = std::make_shared<HeldPictures>("A1");
  page->set_source(camera);
  page->set_active(true);
  type("board_columns", "8");
  type("board_pitch", "5,5");
  camera->hold(renderer.render(kHeldBoard, sim::board_pose(kHeldBoard, {0, 0, 230}, 20)));
  until_hint("9 × 6, not 8 × 6");
  type("board_columns", "9");
  click("next");
  until([&] { return find<QTreeWidget>("views")->topLevelItemCount() == 1; });
  until_hint("Move the board");
  camera->hold(Image(640, 512, PixelFormat::Mono8));
  until_hint("Too dark");
  camera->hold(renderer.render(kHeldBoard, sim::board_pose(kHeldBoard, {5, 5, 240}, 0, 25)));
  until([&] { return find<QTreeWidget>("views")->topLevelItemCount() == 2; });
  look("live");
  page->set_active(false);
  EXPECT_FALSE(camera->running);

  open_page();
  EXPECT_CONTAINS(text("resume"), "unfinished");
  look("resume");
  find<ui::Banner>("resume")->findChild<QPushButton*>()->click();
  until([&] { return text("title") == "Camera"; });
  EXPECT_EQ(find<QTreeWidget>("views")->topLevelItemCount(), 2);
  EXPECT_EQ(find<ui::NumberBox>("board_pitch")->value(), 5.5);
  EXPECT_TRUE(page->has_unsaved_work());
  page->set_source(camera);
  EXPECT_EQ(text("mismatch"), "");
  page->set_source(std::make_shared<HeldPictures>("B2"));
  EXPECT_CONTAINS(text("mismatch"), "A1, but the one connected is B2");
  EXPECT_FALSE(find("auto_capture")->isEnabled());
  look("mismatch");
}

TEST_F(Wizard, VerifiesTheOpenRigOnALiveGaugeBlock) {
  const Rig rig = sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250, .step_mm = 0.5});
  page->set_rig(rig);
  page->set_source(std::make_shared<AsLive>(sim::make_simulated_source(
      sim::gauge_block(10).add(sim::table()), rig, {.frame_count = 64, .paced = true, .endless = true})));
  page->set_active(true);
  click("keep_rig");
  click("step_verify");
  QTest::keyClick(find<QComboBox>("artefact"), Qt::Key_Down);
  type("travel", "30");
  const auto verdict_for = [&](const QString& nominal_mm) {
    type("nominal", nominal_mm);
    click("verify");
    until_usable("verify");
    return text("verdict");
  };
  EXPECT_EQ(verdict_for("10,5"), "Fail");
  EXPECT_FALSE(find("next")->isEnabled());
  look("failed");
  EXPECT_EQ(verdict_for("10"), "Pass");
  EXPECT_TRUE(find("next")->isEnabled());
}

TEST_F(Wizard, SwitchesTheLaserAndMovesTheStage) {
  const Rig rig = sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250});
  const sim::SimulatedController controller;
  const auto camera = std::make_shared<HeldPictures>("A1");
  page->set_rig(rig);
  page->set_source(camera);
  page->set_stage(open_stage({.port = controller.port(), .speed_per_s = 100, .reply_timeout_s = 30}));
  page->set_active(true);
  type("board_pitch", "5.5");
  click("keep_rig");
  click("step_laser");
  click("light_laser");
  until([&] { return controller.state().lasers == 1; });
  look("stage-laser");
  click("step_motion");
  until([&] { return controller.state().lasers == 0; });

  type("motion_step", "2");
  click("stage_follows");
  click("auto_capture");
  camera->hold(sim::Renderer(rig).render(kHeldBoard, sim::board_pose(kHeldBoard, {0, 0, 240}, 20)));
  until([&] { return std::abs(controller.state().position - 2) < 1e-3; });
  until_hint("Move the stage");
  EXPECT_EQ(find<QTreeWidget>("views")->topLevelItemCount(), 1);
  look("stage-motion");
  page.reset();
}

TEST_F(Wizard, FindsATurntableFromAFolderWithAnImportedCamera) {
  Rig truth = sim::turntable_rig();
  truth.camera = {640, 512, 1000, 1000, 322, 254, truth.camera.distortion};
  write_file(folder / "lens.yaml", calibration::export_camera(truth.camera, calibration::CameraFormat::Ros));
  // Upright and away from the axis, with its lowest corners 12.5 mm above the table.
  const Eigen::Isometry3d pose = sim::camera_from_scene(truth) * Eigen::Translation3d(-22, -25, 40) *
                                 Eigen::AngleAxisd(to_radians(-90), Eigen::Vector3d::UnitX());
  const sim::Renderer renderer(truth);
  std::filesystem::create_directory(folder / "turns");
  for (int i = 0; i < 7; ++i) {
    const sim::Shot shot{.position = 12.0 * (i - 3), .lasers = 0, .ambient_level = i == 6 ? 0 : 200};
    write_png(folder / "turns" / (std::to_string(i) + ".png"),
              renderer.render(kHeldBoard, pose, shot).view());
  }

  page->set_active(true);
  type("board_pitch", "5.5");
  look("offline");
  choose("print", folder / "board.pdf");
  choose("import", folder / "lens.yaml");
  choose("export", folder / "lens.yml");
  click("step_motion");
  EXPECT_CONTAINS(read_file(folder / "board.pdf"), "chess:9x6:5.5");
  EXPECT_EQ(calibration::import_rig(folder / "lens.yml").rig.camera, truth.camera);
  look("empty");

  type("table_height", "12,5");
  choose("folder", folder / "turns");
  until_usable("next");
  EXPECT_FALSE(find("step_save")->isEnabled());
  EXPECT_CONTAINS(text("hint"), "Does the arrow point up");
  look("turntable");
  find<QTabWidget>("tabs")->setCurrentIndex(0);
  auto* views = find<QTreeWidget>("views");
  views->setCurrentItem(views->topLevelItem(6));
  EXPECT_CONTAINS(text("rejection"), "too dark");
  look("rejected");

  const auto confirmed_motion = [&] {
    click("next");
    find<QLineEdit>("path")->setText(ui::path_text(folder / "rig.json"));
    click("save");
    until([&] { return !page->has_unsaved_work(); });
    return read_rig(folder / "rig.json").motion.value();
  };
  const Motion motion = confirmed_motion();
  look("incomplete");
  EXPECT_GT(motion.direction.dot(truth.motion->direction), 0.9999);
  EXPECT_LT((*motion.origin_mm - *truth.motion->origin_mm).norm(), 0.3);
  click("back");
  click("flip");
  EXPECT_LT(confirmed_motion().direction.dot(truth.motion->direction), -0.9999);
}

}  // namespace
}  // namespace sheetlight::test

#include <QPushButton>
#include <QTabWidget>
#include <QToolButton>
#include <QTreeWidget>
#include <atomic>
#include <list>
#include <map>
#include <thread>

#include "acquisition/simulator/demo.hpp"
#include "acquisition/stage/simulated_controller.hpp"
#include "calibration/exchange/export.hpp"
#include "calibration/exchange/import.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/scan_to_end.hpp"
#include "jobs/scan/prepare_scan.hpp"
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

/// A free-running camera over a scene that rides on the controller's stage, lit by its lasers.
class StageCamera final : public FrameSource {
 public:
  StageCamera(const Rig& rig, sim::Scene scene, const sim::SimulatedController& controller)
      : renderer_(rig), scene_(std::move(scene)), controller_(controller) {}

  [[nodiscard]] SourceInfo info() const override { return {.name = "riding", .live = true}; }
  void start(const std::shared_ptr<FrameAllocator>& /*allocator*/) override {}
  void stop() override {}
  Delivery next(Clock::duration timeout) override {
    if (timeout == Clock::duration::zero()) return {};
    std::this_thread::sleep_for(timeout);
    const sim::ControllerState state = controller_.state();
    Image& picture = pictures_[{state.lasers == 0 ? 0 : state.position, state.lasers}];
    if (picture.empty())
      picture = renderer_.render(scene_, {.position = state.position, .lasers = state.lasers});
    return {.frame = Frame{picture.view()}};
  }

 private:
  sim::Renderer renderer_;
  sim::Scene scene_;
  const sim::SimulatedController& controller_;
  std::map<std::pair<double, unsigned>, Image> pictures_;
};

Rig small_turntable_rig() {
  Rig rig = sim::turntable_rig();
  rig.camera = {640, 512, 1000, 1000, 322, 254, rig.camera.distortion};
  return rig;
}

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
  EXPECT_NEAR(to_json(rig)["verification"]["measured_mm"].number(), 25.4, 0.05);
  EXPECT_EQ(to_json(rig)["verification"]["rig_hash"].text(), rig_hash(rig));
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
  step_down("artefact");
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

TEST_F(Wizard, VerifiesOnAStageAndBringsItBack) {
  const Rig rig = sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250, .step_mm = 2});
  const sim::SimulatedController controller;
  page->set_rig(rig);
  page->set_source(std::make_shared<StageCamera>(rig, sim::gauge_block(10).add(sim::table()), controller));
  page->set_stage(open_stage({.port = controller.port(), .speed_per_s = 200, .reply_timeout_s = 30}));
  page->set_active(true);
  click("keep_rig");
  click("step_verify");
  step_down("artefact");
  type("travel", "24");
  look("stage-verify");
  click("verify");
  until_idle();
  EXPECT_EQ(text("verdict"), "Pass");
  EXPECT_NEAR(controller.state().position, 0, 1e-3);
  EXPECT_EQ(controller.state().lasers, 0U);
  page.reset();
}

TEST_F(Wizard, CalibratesTwoLasersFromFoldersAndVerifiesTheSecond) {
  const Rig truth = small_turntable_rig();
  const sim::Renderer renderer(truth);
  const auto boards = [&](const std::string& name, int laser, const sim::Shot& shot) {
    const auto poses = sim::calibration_poses(truth, kHeldBoard, 6, 1, laser);
    return write_pictures(name, 6,
                          [&](std::size_t i) { return renderer.render(kHeldBoard, poses[i], shot); });
  };
  Rig given = truth;
  given.lasers.clear();
  given.motion->step.reset();
  page->set_rig(given);
  page->set_active(true);
  type("board_pitch", "5.5");
  click("keep_rig");
  click("step_laser");
  choose("stripes", boards("lit", 0, {.lasers = 1, .ambient_level = 80}));
  until_usable("next");
  look("folder-laser");

  step_down("laser");
  EXPECT_EQ(find<QTabWidget>("tabs")->currentIndex(), 0);
  look("second-laser");
  const Path dark = boards("dark", 1, {.lasers = 2, .ambient_level = 0});
  choose("stripes", dark);
  EXPECT_CONTAINS(error(), "too dark to see the board");
  choose("stripes_and_boards", dark, boards("twins", 1, {.lasers = 0, .ambient_level = 200}));
  click("step_verify");

  const sim::Scene ball = sim::Scene().add(sim::Solid{.shape = sim::Ball{{4, 0, 12.7}, 25.4}});
  const Path turn = write_pictures(
      "turn", 30, [&](int i) { return renderer.render(ball, {.position = 12.0 * i, .lasers = 2}); });
  look("folder-verify");
  choose("verify_folder", turn);
  EXPECT_CONTAINS(error(), "Enter the step");
  type("scan_step", "12");
  step_down("verify_laser");
  choose("verify_folder", turn);
  until_idle();
  EXPECT_EQ(text("verdict"), "Pass");
  look("folder-verified");
  click("next");
  const Rig rig = saved_rig();
  look("two-lasers");
  ASSERT_EQ(rig.lasers.size(), 2U);
  for (const std::size_t i : {0U, 1U})
    EXPECT_NEAR(rig.lasers[i].distance_mm, truth.lasers[i].distance_mm, 0.3);
  EXPECT_EQ(to_json(rig)["verification"]["laser"].integer(), 1);
}

TEST_F(Wizard, VerifiesARecordingByItsOwnStepAndNotTheRigs) {
  const Rig rig = sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250, .step_mm = 0.1});
  const sim::Scene ball = sim::Scene().add(sim::Solid{.shape = sim::Ball{{0, 0, 12.7}, 25.4}});
  const auto source = sim::make_simulated_source(ball, rig, {.frame_count = 32, .step = 1});
  ScanSettings settings{.record = folder / "ball"};
  settings.set_travel(TravelBy::Frame, 1);
  scan_to_end(prepare_scan({source, rig}, settings, make_cpu_backend()), {}, {});
  page->set_rig(rig);
  click("keep_rig");
  click("step_verify");
  choose("verify_file", folder / "ball");
  until_idle();
  EXPECT_EQ(text("verdict"), "Pass");
}

TEST_F(Wizard, SolvesAllOfAStaleRigFromItsOwnViews) {
  Rig rig = read_rig(source_path("tests/fixtures/rig-v1-calibrated.json"));
  rig.lasers.at(0).stale = true;
  page->set_rig(rig);
  click("solve_all");
  until([&] { return text("title") == "Save"; });
  EXPECT_FALSE(saved_rig().lasers.at(0).stale);
}

TEST_F(Wizard, CountsTheAccuracyTestsStampAsVerified) {
  page->set_rig(read_rig(source_path("tests/fixtures/0.1.0/rig-accuracy.json")));
  click("keep_rig");
  click("step_verify");
  EXPECT_EQ(text("verdict"), "Pass");
  look("stamped");
  click("step_save");
  look("stamped-save");
}

TEST_F(Wizard, RefinesTheAxisFromTwoFolders) {
  const Rig truth = small_turntable_rig();
  const sim::Renderer renderer(truth);
  const sim::Scene part = sim::Scene()
                              .add(sim::Solid{.shape = sim::Ball{{16, 3, 12}, 24}})
                              .add(sim::Solid{.shape = sim::Box{{-22, -10, 0}, {-2, 10, 55}}});
  QStringList turns;
  for (const unsigned lasers : {1U, 2U}) {
    turns << ui::path_text(write_pictures("turn" + std::to_string(lasers), 45, [&](int i) {
      return renderer.render(part, {.position = 8.0 * i + (lasers == 2 ? 16 : 0), .lasers = lasers});
    }));
  }
  Rig given = truth;
  given.motion->origin_mm->x() += 1;
  page->set_rig(given);
  // The Scan page has the first laser's turn open, and the second starts two frames later.
  page->offer_scans({.scans = {{{ui::to_path(turns[0]), 0}, {}}}, .step_deg = 8});
  std::optional<double> start_deg;
  QObject::connect(page.get(), &ui::WizardPage::start_angle_found,
                   [&](const ui::RefineChoices&, double angle_deg) { start_deg = angle_deg; });
  const auto refine_above = [&](const QString& lowest_mm) {
    QTimer::singleShot(0, [&] {
      find<QLineEdit>("refine_scan_1")->setText(turns[1]);
      look("refine");
      type("refine_lowest", lowest_mm);  // whose Enter accepts the dialog
    });
    click("refine");
  };
  refine_above("500");
  EXPECT_CONTAINS(error(), "points");
  refine_above("0");
  until([&] { return text("title") == "Save"; });
  look("refined");
  EXPECT_NEAR(start_deg.value(), 16, 0.5);
  EXPECT_NEAR(saved_rig().motion->origin_mm->x(), truth.motion->origin_mm->x(), 0.2);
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
  step_down("laser");
  click("light_laser");
  until([&] { return controller.state().lasers == 2; });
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
  const Rig truth = small_turntable_rig();
  write_file(folder / "lens.yaml", calibration::export_camera(truth.camera, calibration::CameraFormat::Ros));
  // Upright and away from the axis, with its lowest corners 12.5 mm above the table.
  const Eigen::Isometry3d pose = sim::camera_from_scene(truth) * Eigen::Translation3d(-22, -25, 40) *
                                 Eigen::AngleAxisd(to_radians(-90), Eigen::Vector3d::UnitX());
  const sim::Renderer renderer(truth);
  write_pictures("turns", 7, [&](int i) {
    const sim::Shot shot{.position = 12.0 * (i - 3), .lasers = 0, .ambient_level = i == 6 ? 0 : 200};
    return renderer.render(kHeldBoard, pose, shot);
  });

  page->set_active(true);
  type("board_pitch", "5.5");
  look("offline");
  step_down("paper");
  step_down("paper");
  choose("print", folder / "board.pdf");
  until_idle();
  EXPECT_CONTAINS(text("banner"), "Letter paper");
  choose("import", folder / "lens.yaml");
  choose("export", folder / "lens.yml");
  choose("export", folder / "left_camera.yaml");
  click("step_motion");
  EXPECT_CONTAINS(read_file(folder / "board.pdf"), "chess:9x6:5.5");
  EXPECT_EQ(calibration::import_rig(folder / "lens.yml").rig.camera, truth.camera);
  EXPECT_CONTAINS(read_file(folder / "left_camera.yaml"), "left_camera");
  look("empty");

  type("table_height", "12,5");
  choose("folder", folder / "turns");
  until_usable("next");
  EXPECT_FALSE(find("step_save")->isEnabled());
  EXPECT_CONTAINS(text("hint"), "green arrow point up");
  look("turntable");
  find<QTabWidget>("tabs")->setCurrentIndex(0);
  auto* views = find<QTreeWidget>("views");
  views->setCurrentItem(views->topLevelItem(6));
  EXPECT_CONTAINS(text("rejection"), "too dark");
  look("rejected");

  const auto confirmed_motion = [&] {
    click("next");
    return saved_rig().motion.value();
  };
  const Motion motion = confirmed_motion();
  look("incomplete");
  EXPECT_FALSE(find("finish")->isVisible());
  EXPECT_GT(motion.direction.dot(truth.motion->direction), 0.9999);
  EXPECT_LT((*motion.origin_mm - *truth.motion->origin_mm).norm(), 0.3);
  click("back");
  click("flip");
  EXPECT_LT(confirmed_motion().direction.dot(truth.motion->direction), -0.9999);
}

}  // namespace
}  // namespace sheetlight::test

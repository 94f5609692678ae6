#include <QListWidget>
#include <QTreeWidget>
#include <csignal>

#include "acquisition/camera/loopback/simulated_camera.hpp"
#include "acquisition/stage/simulated_controller.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/gui/operator.hpp"
#include "tests/support/program.hpp"
#include "ui/widgets/picture_view.hpp"

namespace sheetlight::test {
namespace {

class CameraGui : public Operator {
 protected:
  void SetUp() override {
    sim::Simulation simulation = sim::demo_simulation();
    simulation.options.frame_count = 6;
    simulation.options.step = 8;
    simulation.options.frames_per_s = 20;
    write_rig(folder / "rig.json", simulation.rig);
    camera = std::make_unique<LoopbackCamera>(loopback_options_for(simulation));
  }

  void TearDown() override { window.reset(); }

  void connect_by_address() {
    open_window();
    click("start_camera");
    type("camera_address", "127.0.0.1");
    wait_until("a picture", [&] { return window->session().latest().found != nullptr; });
  }

  [[nodiscard]] CameraSettings settings() const {
    return window->session().source()->camera()->state().settings;
  }

  std::unique_ptr<LoopbackCamera> camera;
};

TEST_F(CameraGui, KeepsTheScanWhenTheCameraVanishesAndConnectsAgain) {
  connect_by_address();
  const ui::Session& session = window->session();
  click("step_scan");
  EXPECT_FALSE(find("scan_start").isEnabled());
  EXPECT_CONTAINS(text_of("scan_hint"), "has no rig");
  review("scan-no-rig");
  drop({folder / "rig.json"});
  wait_until("the preview's points",
             [&] { return session.status().points > 0 || session.status().processed > 8; });
  EXPECT_EQ(text_of("scan_hint").find("Scanned"), std::string::npos);
  click("scan_start");
  wait_until("points", [&] { return session.scanning() && session.status().points > 5000; });

  camera->set_plugged(false);
  settle();
  EXPECT_EQ(window->banner().kind(), ui::Banner::Kind::Error);
  EXPECT_CONTAINS(text_of("window_banner"), "127.0.0.1");
  EXPECT_CONTAINS(text_of("window_banner"), "are kept");
  ASSERT_EQ(window->document().scans().size(), 1U);
  EXPECT_GT(window->document().selected()->cloud->size(), 5000U);
  EXPECT_FALSE(window->document().selected()->origin["complete"].boolean());
  EXPECT_EQ(session.state(), ui::Session::State::Disconnected);
  review("scan-camera-lost");

  camera->set_plugged(true);
  click("banner_offer");
  wait_until("the camera", [&] { return session.why_not_start().isEmpty(); });
  click("scan_start");
  wait_until("more points",
             [&] { return session.state() == ui::Session::State::Scanning && session.status().points > 0; });
  click("scan_stop");
  settle();
  EXPECT_EQ(window->document().scans().size(), 2U);
}

TEST_F(CameraGui, SavesTheScanElsewhereWhenTheFolderOfItsOutputVanishes) {
  const Path output = folder / "out" / "part.ply";
  std::filesystem::create_directory(output.parent_path());
  Process gui(program_path("sheetlight-gui"),
              {kLoopbackSource, "--rig", folder / "rig.json", "--start", "--seconds", "600", "--screenshot",
               folder / "shot.png", "-o", output},
              {"XDG_DATA_HOME=" + (folder / "data").string()});
  wait_until("the scan", [&] { return camera->frames_sent() > 10; });
  std::filesystem::remove_all(output.parent_path());
  gui.signal(SIGINT);
  const ProgramRun run = gui.wait();
  const Path rescued = folder / "data/sheetlight/rescued/part.ply";
  EXPECT_EQ(run.status, 1);
  EXPECT_CONTAINS(run.err, "cannot write " + output.string());
  const std::size_t points = read_cloud(rescued).size();
  EXPECT_GT(points, 1000U);
  EXPECT_CONTAINS(run.err, std::to_string(points) + " points are kept in " + rescued.string());
}

TEST_F(CameraGui, SetsExposureRegionAndFeaturesOnTheCameraItself) {
  connect_by_address();
  wait_until("the exposure", [&] { return text_of("exposure").starts_with("500"); });
  type("exposure", "423,0");
  wait_until("the rounded exposure", [&] { return text_of("exposure").starts_with("420"); });
  EXPECT_EQ(settings().exposure_us, 420);
  review("connect-camera");

  const CameraRegion before = settings().region.value();
  auto& picture = find<ui::PictureView>("connect_picture");
  click("region_drag");
  drag(picture, picture.widget_from_picture().map(QPointF(200, 100)),
       picture.widget_from_picture().map(QPointF(1000, 300)));
  wait_until("a smaller picture", [&] { return picture.picture().width() < 1000; });
  const CameraRegion dragged = settings().region.value();
  EXPECT_NEAR(dragged.x_px, before.x_px + 200, 4);
  EXPECT_NEAR(dragged.y_px, before.y_px + 100, 4);
  EXPECT_NEAR(dragged.width_px, 800, 6);
  EXPECT_NEAR(dragged.height_px, 200, 6);

  click("auto_exposure");
  wait_until("another exposure",
             [&] { return text_of("camera_banner").find("Finding") == std::string::npos; });
  EXPECT_NE(find<ui::Banner>("camera_banner").kind(), ui::Banner::Kind::Error) << text_of("camera_banner");
  const auto last_seen = window->session().latest().found;
  wait_until("pictures after tuning", [&] { return window->session().latest().found != last_seen; });

  choose("connect_tabs", "Features");
  auto& tree = find<QTreeWidget>("feature_tree");
  wait_until("the features", [&] { return tree.topLevelItemCount() > 0; });
  type("feature_search", "exposure time");
  QList<QTreeWidgetItem*> found;
  for (QTreeWidgetItemIterator item(&tree,
                                    QTreeWidgetItemIterator::NotHidden | QTreeWidgetItemIterator::NoChildren);
       *item != nullptr; ++item)
    found << *item;
  ASSERT_EQ(found.size(), 1);
  tree.setCurrentItem(found[0]);
  type("feature_value", "300,0");
  wait_until("the new value", [&] { return tree.currentItem()->text(1).startsWith("300"); });
  EXPECT_EQ(settings().exposure_us, 300);
  review("connect-features");
  type("feature_value", "long");
  wait_until("a refusal", [&] { return !text_of("feature_banner").empty(); });
  EXPECT_CONTAINS(text_of("feature_banner"), "long");
}

TEST_F(CameraGui, TheCamerasSettingsSurviveALostCableAndAreKeptInTheProject) {
  connect_by_address();
  const auto connected = [&] { return window->session().state() == ui::Session::State::Ready; };
  const auto expect_as_set = [&] {
    // Features are set last.
    wait_until("the flip",
               [&] { return window->session().source()->camera()->feature("ReverseX").value == "true"; });
    EXPECT_EQ(settings().exposure_us, 420);
    EXPECT_EQ(settings().region, CameraRegion({0, 0, 1280, 1024}));
  };
  wait_until("the exposure", [&] { return text_of("exposure").starts_with("500"); });
  type("exposure", "423");
  click("region_full");
  window->session().set_camera({.features = {{"ReverseX", "true"}}}, [](const std::vector<std::string>&) {},
                               {});
  wait_until("the edits", [&] { return !window->session().settings().source.camera.features.empty(); });
  expect_as_set();

  camera->set_plugged(false);
  wait_until("the loss", [&] { return !connected(); });
  camera->set_plugged(true);
  click("banner_offer");
  wait_until("the camera", connected);
  expect_as_set();
  click("disconnect");
  click("camera_connect");
  wait_until("the camera", connected);
  expect_as_set();

  const Project project = window->document().project();
  for (const bool camera_first : {false, true}) {
    window.reset();
    camera_first ? connect_by_address() : open_window();
    if (camera_first) {
      EXPECT_EQ(settings().exposure_us, 500);
    }
    window->document().reset(project, {}, false);
    if (!camera_first) window->open_source({.name = kLoopbackSource});
    wait_until("the camera", connected);
    settle();
    expect_as_set();
  }
  wait_until("the project's exposure", [&] { return text_of("exposure").starts_with("420"); });
}

TEST_F(CameraGui, OpensACameraThatCannotTakeTheSettingsOfTheOneBefore) {
  connect_by_address();
  click("region_full");
  wait_until("the region", [&] { return window->session().settings().source.camera.region.has_value(); });
  click("disconnect");
  settle();
  camera.reset();
  camera = std::make_unique<LoopbackCamera>(LoopbackOptions{.pictures = {Image(64, 32, PixelFormat::Mono8)}});
  click("camera_connect");
  wait_until("the small camera", [&] { return window->session().source() != nullptr; });
  EXPECT_CONTAINS(text_of("window_banner"), "earlier settings were not used");
  EXPECT_FALSE(window->session().settings().source.camera.region);
}

TEST_F(CameraGui, FitStripeWatchesAWholePassOfThePart) {
  // The part comes by long after the few pictures of a moment.
  LoopbackOptions options{.frames_per_s = 20};
  for (int frame = 0; frame < 30; ++frame) {
    Image picture(128, 400, PixelFormat::Mono8);
    for (int y = -2; y <= 2; ++y)
      std::fill_n(picture.row((frame < 15 ? 300 : 100) + y), 128, 200 - 70 * std::abs(y));
    options.pictures.push_back(std::move(picture));
  }
  camera.reset();
  camera = std::make_unique<LoopbackCamera>(options);
  connect_by_address();
  const auto& kept = window->session().settings().source.camera.region;
  click("region_fit");
  wait_until("the belt's band", [&] { return kept.has_value(); });
  EXPECT_GT(kept->y_px, 200);
  type("watch_pass", "1.5");
  click("region_fit");
  EXPECT_CONTAINS(text_of("camera_banner"), "Let the part pass");
  review("connect-watch-pass");
  wait_until("the part's band", [&] { return kept->y_px < 100; });
  EXPECT_GT(kept->y_px + kept->height_px, 300);
}

TEST_F(CameraGui, ListsWhatASearchFindsAndOnlySearchesWhenAsked) {
  const auto searches = std::make_shared<std::atomic<int>>(0);
  open_window({.search_cameras = [searches] {
    ++*searches;
    return std::vector<CameraIdentity>{{.source = kLoopbackSource, .vendor = "<b>Maker</b>", .model = "M1"}};
  }});
  click("step_connect");
  settle();
  EXPECT_EQ(*searches, 0);
  click("camera_search");
  auto& list = find<QListWidget>("camera_list");
  wait_until("the list", [&] { return !list.findItems("<b>Maker</b> M1", Qt::MatchStartsWith).isEmpty(); });
  list.setCurrentRow(list.count() - 1);
  click("camera_connect");
  wait_until("the camera", [&] { return window->session().source() != nullptr; });
  EXPECT_EQ(text_of("present_source"), "Connected to gige:127.0.0.1");
}

TEST_F(CameraGui, RemembersACamerasRigAndOpensWithoutOneThatHasGoneBad) {
  const auto connect_with = [&](const std::optional<Path>& rig) {
    open_window({.remember = true});
    window->open_source({.name = kLoopbackSource, .rig = rig});
    wait_until("the camera", [&] { return window->session().source() != nullptr; });
  };
  connect_with(folder / "rig.json");
  connect_with({});
  EXPECT_EQ(window->session().rig_path(), folder / "rig.json");
  write_file(folder / "rig.json", "{");
  connect_with({});
  EXPECT_FALSE(window->document().rig().has_value());
  EXPECT_CONTAINS(text_of("window_banner"), "rig.json");
}

TEST_F(CameraGui, JogsAStageAndLetsTheScanDriveIt) {
  const sim::SimulatedController controller;
  connect_by_address();
  drop({folder / "rig.json"});
  choose("connect_tabs", "Stage");
  wait_until("the speed's unit", [&] { return text_of("stage_speed") == "10.000 mm/s"; });
  review("connect-stage-setup");
  type("stage_port", ui::path_text(controller.port()));
  click("stage_connect");
  click("stage_forward");
  wait_until("the jog", [&] { return text_of("stage_position") == "1.000 mm"; });
  EXPECT_NEAR(controller.state().position, 1, 1e-3);
  review("connect-stage");

  click("step_scan");
  unfold("Stage");
  click("drive_stage");
  type("stage_from", "3");
  type("stage_travel", "1");
  click("scan_start");
  settle();
  EXPECT_EQ(window->session().status().processed, 5) << text_of("window_banner");
  EXPECT_NEAR(controller.state().position, 3.8, 1e-3);
  wait_until("the lasers to go off", [&] { return controller.state().lasers == 0; });
  window.reset();
}

TEST_F(CameraGui, TunesInTheLightOfADrivenStageAndLeavesTheLasersAsTheyWere) {
  const sim::SimulatedController controller;
  connect_by_address();
  ui::Session& session = window->session();
  session.set_stage(open_stage({.port = controller.port(), .reply_timeout_s = 30}));
  const auto lasers_during_and_after = [&] {
    unsigned during = 0;
    bool ended = false;
    const auto fail = [&](FrameSource&) -> std::vector<std::string> {
      during = controller.state().lasers;
      throw InputError("no stripe");
    };
    session.tune(fail, [](const std::vector<std::string>&) {}, [&](const QString&) { ended = true; });
    wait_until("the tuning", [&] { return ended && !session.stage()->status().busy; });
    return std::pair(during, controller.state().lasers);
  };
  EXPECT_EQ(lasers_during_and_after(), std::pair(0U, 0U));
  click("step_scan");
  unfold("Stage");
  click("drive_stage");
  EXPECT_EQ(lasers_during_and_after(), std::pair(1U, 0U));
  session.stage()->set_lasers(2);
  wait_until("the other laser", [&] { return !session.stage()->status().busy; });
  EXPECT_EQ(lasers_during_and_after(), std::pair(2U, 2U));
  window.reset();
}

TEST_F(CameraGui, ShowsTheEffectOfBadPixelsLiveAndGoesOnWithoutAMapThatCannotBeUsed) {
  connect_by_address();
  drop({folder / "rig.json"});
  click("step_scan");
  ui::Session& session = window->session();
  const auto until_profile = [&](bool shown) {
    wait_until("the profile to come or go", [&] { return session.latest().found->points.empty() != shown; });
  };
  until_profile(true);
  Image all(session.latest().found->image.width(), session.latest().found->image.height(),
            PixelFormat::Mono8);
  std::fill_n(all.data(), all.layout().size_bytes(), 255);
  write_png(folder / "all.png", all.view());
  write_png(folder / "small.png", Image(8, 8, PixelFormat::Mono8).view());
  const auto ignore = [&](const Path& name) {
    ScanSettings settings = session.settings();
    settings.ignored_pixels = folder / name;
    session.set_settings(settings);
  };
  for (const auto& [name, cause] : {std::pair("small.png", "is 8x8"), std::pair("gone.png", "gone.png")}) {
    ignore("all.png");
    until_profile(false);
    ignore(name);
    until_profile(true);
    // The preview of a frame can come before the failure that the same frame causes.
    const std::string wanted = cause;
    wait_until("the warning", [&] { return text_of("window_banner").find(wanted) != std::string::npos; });
    EXPECT_EQ(session.state(), ui::Session::State::Ready);
  }
}

TEST_F(CameraGui, FollowsAnEncoderOfTheGivenWidth) {
  sim::Simulation simulation = sim::demo_simulation();
  simulation.options.frame_count = 1;
  simulation.options.frames_per_s = 20;
  LoopbackOptions options = loopback_options_for(simulation);
  options.encoder = [](std::int64_t frame) { return static_cast<std::uint32_t>(frame % 32); };
  camera.reset();
  camera = std::make_unique<LoopbackCamera>(options);
  open_window();
  click("start_camera");
  unfold("Encoder");
  type("encoder_chunk", "EncoderValue");
  type("encoder_bits", "5");
  type("camera_address", "127.0.0.1");
  wait_until("a picture", [&] { return window->session().latest().found != nullptr; });
  drop({folder / "rig.json"});
  click("step_scan");
  choose("travel_by", "Per encoder count");
  type("travel", "2");
  click("scan_start");
  // Read at any other width, the count would turn back at 62 mm.
  wait_until("the count to wrap", [&] { return window->session().latest().found->position > 64; });
  click("scan_stop");
  settle();
  EXPECT_GT(bounds(*window->document().scans().at(0).cloud).sizes().y(), 62);
}

}  // namespace
}  // namespace sheetlight::test

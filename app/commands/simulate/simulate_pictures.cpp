#include <atomic>
#include <cmath>

#include <fmt/core.h>

#include "acquisition/simulator/demo.hpp"
#include "app/cli/command.hpp"
#include "calibration/boards/pattern.hpp"
#include "core/base/parallel.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight::cli {
namespace {

namespace fs = std::filesystem;

enum class Subject { Part, Balls, Block, Steps, Holes, Ball, Print, Dark, Groove, Turntable };

/// Numbered pictures in one subfolder.
struct Series {
  std::string subfolder;
  int count = 0;
  std::function<Image(int number)> render;
};

/// Fills a new or empty folder, and leaves nothing in it after a failure. Returns how many pictures it holds.
int write_folder(const Path& folder, const std::vector<Series>& all_series, const Rig& rig,
                 const Progress& progress) {
  std::error_code error;
  const bool made = fs::create_directories(folder, error);
  if (error || !fs::is_empty(folder, error)) {
    throw FileError(fmt::format("cannot fill {}: {}; name a new or empty folder", folder.string(),
                                error ? error.message() : "it holds other files"));
  }
  int total = 0;
  for (const Series& series : all_series) total += series.count;
  std::atomic<int> done = 0;
  try {
    require_writable(folder / "rig.json");
    for (const Series& series : all_series) {
      fs::create_directories(folder / series.subfolder);
      parallel_for(series.count, [&](std::size_t i) {
        progress.report("rendering", done++ / static_cast<double>(total));
        write_png(folder / series.subfolder / fmt::format("{:04}.png", i),
                  series.render(static_cast<int>(i)).view());
      });
    }
    write_rig(folder / "rig.json", rig);
  } catch (...) {
    for (const Series& series : all_series) fs::remove_all(folder / series.subfolder, error);
    if (made) fs::remove(folder, error);
    throw;
  }
  return total;
}

sim::Simulation simulation_of(Subject subject) {
  if (subject == Subject::Part) return sim::demo_simulation();
  sim::Simulation simulation =
      subject == Subject::Turntable ? sim::turntable_simulation() : sim::accuracy_simulation();
  simulation.options.render = simulation.options.render.with_real_optics();
  if (subject == Subject::Ball) simulation.scene = sim::Scene().add({.shape = sim::Ball{{0, 0, 7.5}, 15}});
  if (subject == Subject::Print) simulation.scene = sim::printed_plate();
  if (subject == Subject::Dark) simulation.scene = sim::dark_beside_white();
  if (subject == Subject::Groove) simulation.scene = sim::groove();
  if (subject == Subject::Block) simulation.scene = sim::gauge_block().add(sim::table());
  if (subject == Subject::Steps) simulation.scene = sim::steps().add(sim::table());
  if (subject == Subject::Holes) simulation.scene = sim::plate_with_holes().add(sim::table());
  return simulation;
}

void bend_sheets(Rig& rig, double bow_mm) {
  for (Laser& laser : rig.lasers) {
    const bool across = laser.stripe_direction() == StripeDirection::Across;
    const double end =
        across ? rig.camera.width / (2 * rig.camera.fx) : rig.camera.height / (2 * rig.camera.fy);
    laser.bow[across ? 0 : 2] = bow_mm * laser.normal.z() / (laser.distance_mm * end * end);
  }
}

/// The board as Sheetlight prints it.
sim::Board printed_board(const calibration::Board& board) {
  constexpr double kLongSidePx = 2400;
  const calibration::Pattern pattern = calibration::pattern_of(board);
  const double px_per_mm = kLongSidePx / (pattern.max_mm - pattern.min_mm).maxCoeff();
  return sim::bitmap_board(calibration::draw_pattern(pattern, px_per_mm, 0).view(), 1 / px_per_mm,
                           board.pitch_x_mm);
}

/// On a turntable the board faces the camera, off the axis, with its lowest row of points at the origin's
/// height. On a belt it lies where the camera looks.
Eigen::Isometry3d carried_pose(const Rig& rig, const sim::Board& board, double points_height_mm) {
  const Eigen::Isometry3d camera_from_table = sim::camera_from_scene(rig);
  const Eigen::Vector3d up = camera_from_table.linear().col(2);
  const double dip_deg = to_degrees(std::asin(-up.z()));
  if (rig.motion->type == MotionType::Turntable) {
    return sim::board_pose(board, camera_from_table * Eigen::Vector3d(0, -25, points_height_mm / 2), dip_deg);
  }
  return sim::board_pose(board, {0, 0, up.dot(camera_from_table.translation()) / up.z()}, dip_deg - 90);
}

class SimulatePictures final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments
        .add("-o,--output", "FOLDER", folder_, "A new or empty folder for the pictures and their true rig")
        .required();
    arguments.choice<Subject>("--scene", subject_,
                              {{"part", Subject::Part},
                               {"balls", Subject::Balls},
                               {"block", Subject::Block},
                               {"steps", Subject::Steps},
                               {"holes", Subject::Holes},
                               {"ball", Subject::Ball},
                               {"print", Subject::Print},
                               {"dark", Subject::Dark},
                               {"groove", Subject::Groove},
                               {"turntable", Subject::Turntable}},
                              "What is scanned (default: the demo's part)");
    arguments.custom("--board", "B",
                     "Calibration pictures for the scene's rig instead, such as chess:9x6:5.5",
                     [this](const std::string& text) { board_ = calibration::Board::parse(text); });
    arguments.add("--frames", "N", frames_,
                  "How many frames cover the scene, or how many poses the board takes");
    arguments.flag("--whole-sensor", whole_sensor_, "Picture the whole sensor, not only the stripe's rows");
    arguments.add("--speckle", "CONTRAST", speckle_, "From 0 to 1, such as 0.2");
    arguments.add("--grain", "PX", grain_px_, "The side of the speckle's grains");
    arguments.add("--defocus", "PX", defocus_px_, "The standard deviation of the lens's blur, up to 3");
    arguments.add("--divergence", "MRAD", divergence_mrad_, "How fast the sheet widens beyond its focus");
    arguments.add("--bow", "MM", bow_mm_, "How far the sheet bends at the ends of the stripe");
    arguments.add("--gloss", "SHARE", gloss_, "The share of the light that every surface mirrors");
    arguments.add("--translucency", "MM", translucency_mm_, "How deep light enters every surface");
    arguments.add("--second-exposure", "FACTOR", second_exposure_,
                  "Expose every other picture of a scene this many times as long");
    arguments.add("--laser-level", "LEVEL", laser_level_, "The stripe's peak; far above 255 it saturates");
    arguments.flag("--reflection", reflection_, "Add a brighter false stripe over a tenth of the picture");
    arguments.add("--seed", "N", seed_, "Decides the noise and the board's poses (default 1)");
  }

  Outcome run(Context& context) override {
    require_range("--frames", frames_.value_or(1), 1, board_ ? 200 : 10'000);
    require_range("--speckle", speckle_.value_or(0), 0, 1);
    require_range("--laser-level", laser_level_.value_or(0), 0, 1e5);
    require_range("--grain", grain_px_.value_or(1), 1, 16);
    require_range("--defocus", defocus_px_.value_or(0), 0, 3);
    require_range("--divergence", divergence_mrad_.value_or(0), 0, 50);
    require_range("--bow", bow_mm_, -3, 3);
    require_range("--gloss", gloss_, 0, 1);
    require_range("--translucency", translucency_mm_, 0, 5);
    require_range("--second-exposure", second_exposure_, 0.001, 1000);
    sim::Simulation simulation = simulation_of(subject_);
    sim::RenderOptions& render = simulation.options.render;
    render.speckle = speckle_.value_or(render.speckle);
    render.laser_level = laser_level_.value_or(render.laser_level);
    render.speckle_grain_px = grain_px_.value_or(render.speckle_grain_px);
    render.defocus_px = defocus_px_.value_or(render.defocus_px);
    if (divergence_mrad_) render.sheet_divergence = *divergence_mrad_ / 1000;
    for (sim::Solid& solid : simulation.scene.solids) {
      solid.surface.gloss = static_cast<float>(gloss_);
      solid.surface.translucency_mm = static_cast<float>(translucency_mm_);
    }
    if (bow_mm_ != 0) bend_sheets(simulation.rig, bow_mm_);
    render.seed = seed_;
    if (reflection_) render.reflection.emplace();
    if (whole_sensor_ || board_) render.region.y_px = render.height = 0;

    Rig& rig = simulation.rig;
    const sim::Renderer renderer(rig, render);
    const std::vector<Series> all_series =
        board_ ? board_series(renderer, rig) : scan_series(renderer, simulation);
    // The rig describes the pictures as they are, so that scanning them needs no --roi.
    rig.camera.cy -= render.region.y_px;
    rig.camera.height = renderer.layout().height;
    const int count = write_folder(folder_, all_series, rig, context.progress());

    Json folders = Json::array();
    std::string names;
    for (const Series& series : all_series) {
      folders.push((folder_ / series.subfolder).string());
      names += series.subfolder + "/, ";
    }
    return {
        .json = Json::object(
            {{"pictures", count}, {"folders", folders}, {"rig", (folder_ / "rig.json").string()}}),
        .text = fmt::format("{}: {} pictures in {}and their true rig.json", folder_.string(), count, names)};
  }

 private:
  static void require_range(std::string_view option, double value, double lowest, double highest) {
    if (value >= lowest && value <= highest) return;
    throw UsageError(fmt::format("{} is {}, but must be from {} to {}", option, value, lowest, highest));
  }

  /// Sets the rig's step to that of the pictures.
  std::vector<Series> scan_series(const sim::Renderer& renderer, sim::Simulation& simulation) const {
    const auto usual = static_cast<int>(simulation.options.frame_count);
    const int count = frames_.value_or(usual);
    const double step = *simulation.rig.motion->step *= static_cast<double>(usual) / count;
    std::vector<Series> all_series;
    for (int laser = 0; laser < std::ssize(simulation.rig.lasers); ++laser) {
      all_series.push_back({fmt::format("laser{}", laser), count,
                            [=, scene = simulation.scene, second = second_exposure_](int i) {
                              return renderer.render(
                                  scene,
                                  {i * step, laser * count + i, 1U << laser, {}, i % 2 == 0 ? 1 : second});
                            }});
    }
    return all_series;
  }

  std::vector<Series> board_series(const sim::Renderer& renderer, const Rig& rig) const {
    const sim::Board board = printed_board(*board_);
    const int count = frames_.value_or(12);
    std::vector<Series> all_series;
    const auto add = [&](std::string subfolder, const std::vector<Eigen::Isometry3d>& poses, sim::Shot shot,
                         double step) {
      shot.frame = count * std::ssize(all_series);
      all_series.push_back({std::move(subfolder), count, [=](int i) {
                              return renderer.render(board, poses[i],
                                                     {(i - (count - 1) / 2.0) * step, shot.frame + i,
                                                      shot.lasers, shot.ambient_level});
                            }});
    };
    const sim::Shot lit{.lasers = 0, .ambient_level = 200};
    for (int laser = 0; laser < std::ssize(rig.lasers); ++laser) {
      const auto poses = sim::calibration_poses(rig, board, count, seed_, laser);
      add(fmt::format("boards{}", laser), poses, lit, 0);
      add(fmt::format("laser{}", laser), poses, {.lasers = 1U << laser}, 0);
    }
    const double travel = rig.motion->type == MotionType::Turntable ? 72 : 36;
    add("motion", std::vector(count, carried_pose(rig, board, board_->extent_mm().y())), lit, travel / count);
    return all_series;
  }

  Path folder_;
  Subject subject_ = Subject::Part;
  std::optional<calibration::Board> board_;
  std::optional<int> frames_;
  std::optional<double> speckle_;
  std::optional<double> laser_level_;
  std::optional<int> grain_px_;
  std::optional<double> defocus_px_;
  std::optional<double> divergence_mrad_;
  double bow_mm_ = 0;
  double gloss_ = 0;
  double translucency_mm_ = 0;
  double second_exposure_ = 1;
  std::int64_t seed_ = 1;
  bool whole_sensor_ = false;
  bool reflection_ = false;
};

const Registration<SimulatePictures> kSimulatePictures(
    "simulate pictures", "Render a scan or calibration boards, with the true rig");

}  // namespace
}  // namespace sheetlight::cli

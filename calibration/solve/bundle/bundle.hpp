#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/evidence.hpp"
#include "core/geometry/rig.hpp"

/// The least-squares problem behind every calibration step.
namespace sheetlight::calibration {

using Six = std::array<double, 6>;
/// As in Evidence. Those that a lens model lacks have no effect, and so no variance.
using LensTerms = std::array<double, kLensUnknowns>;

/// For slopes by differences: small enough to be linear, and far above rounding.
inline constexpr LensTerms kLensNudges{0.1, 0.1, 0.1, 0.1, 1e-4, 1e-3, 1e-5, 1e-5, 1e-3, 1e-4, 1e-4};

LensTerms terms_of(const Camera& camera);
Camera with_terms(Camera camera, const LensTerms& terms);

/// A pose is a rotation vector, then a translation.
Six to_pose(const Eigen::Isometry3d& transform);
Eigen::Isometry3d to_isometry(const Six& pose);

/// A stripe on a flat board is a line, so two points on it carry all that its many pixels say.
struct StripeLine {
  int laser = 0;
  std::string name;
  std::vector<Eigen::Vector2d> pixels;
  std::array<Eigen::Vector2d, 2> ends_px;
  double sigma_px = 0;  ///< Of each end, from the pixels' scatter.
};

/// How a board departs from flat. With x and y from -1 to 1 over its pattern, its z is the sum of the terms
/// times x^2 - 1/3, y^2 - 1/3 and x y, so that z = 0 is the plane that fits it best.
struct BoardBow {
  Eigen::Vector2d half_size_mm = Eigen::Vector2d::Zero();  ///< Of the pattern; it tells the boards apart.
  Eigen::Vector3d terms_mm = Eigen::Vector3d::Zero();

  /// What the terms are multiplied by at a point.
  [[nodiscard]] Eigen::Vector3d shape_at(const Eigen::Vector2d& point_mm) const;
  [[nodiscard]] Eigen::Vector3d on_board_mm(const Eigen::Vector2d& point_mm) const;
  /// From the pattern's highest place to its lowest.
  [[nodiscard]] double span_mm() const;
};

/// One pose of a board, with all that was seen of it.
struct Sight {
  std::string name;
  std::vector<Eigen::Vector2d> points_mm;  ///< From the middle of the board.
  std::vector<Eigen::Vector2d> pixels;
  Six pose{};    ///< camera_from_board
  BoardBow bow;  ///< Model::give_bow() keeps it up to date.
  double sigma_px = 1;
  std::vector<StripeLine> stripes;
  std::optional<int> stop;  ///< Its picture's index, when the board rode on the stage.
  double position = 0;
  std::optional<Eigen::Isometry3d>
      flange;  ///< base_from_flange, when a robot carried the camera to this stop.

  [[nodiscard]] Eigen::Vector3d centre_mm() const { return {pose[3], pose[4], pose[5]}; }
  /// The board's plane, as the b for which b . p = 1.
  [[nodiscard]] Eigen::Vector3d plane() const;
  /// One over the depth at which the ray (x, y, 1) meets the board, bow included.
  [[nodiscard]] double inverse_depth(const Eigen::Vector3d& ray) const;
};

struct SolvedSheet {
  bool used = false;
  Eigen::Vector3d plane = Eigen::Vector3d::Zero();  ///< normal / distance
  double misfit_px = 0;  ///< How far stripes stray beyond their noise, as bowed boards make them.
};

struct Stage {
  MotionType type = MotionType::Linear;
  bool robot = false;  ///< In place of `type`: a robot moves the camera about a board that stands still.
  Six line{};          ///< The direction, then a point on the axis. For a robot, flange_from_camera.
  Six start{};         ///< The board's pose at position 0. For a robot, base_from_board.
  /// Of the pattern; it turns angles into distances.
  Eigen::Vector2d half_size_mm = Eigen::Vector2d::Zero();
  double wobble_mm = 0;  ///< How far the board strays from the ideal motion.
  /// For a robot: the miss in position that is as likely as a radian's miss about each of the board's axes.
  Eigen::Vector3d levers_mm = Eigen::Vector3d::Zero();

  [[nodiscard]] Eigen::Vector3d direction() const { return Eigen::Vector3d(line.data()).normalized(); }
  [[nodiscard]] Eigen::Vector3d origin_mm() const { return {line[3], line[4], line[5]}; }
  void set_line(const Eigen::Vector3d& direction, const Eigen::Vector3d& origin_mm);

  /// Takes a point at position 0 to where it is at `position`.
  [[nodiscard]] Eigen::Isometry3d moved(double position) const;
  /// The position that best explains a pose; for a turntable, within half a turn of 0.
  [[nodiscard]] double position_of(const Six& pose) const;
  /// How far the pattern's corners lie, in the mean square, from where the motion would put them. For a
  /// robot, how far its middle does.
  [[nodiscard]] double miss_mm(const Sight& sight) const;
};

/// What all sights share.
struct Model {
  Camera camera;
  std::vector<SolvedSheet> sheets;
  std::optional<Stage> stage;
  std::vector<BoardBow> bows;  ///< Of the boards that are not taken to be flat.

  /// The index in `bows` of a sight's board, if it has one.
  [[nodiscard]] std::optional<std::size_t> bow_of(const Sight& sight) const;
  void give_bow(Sight& sight) const;
};

struct Bundle : Model {
  /// When the camera is solved for, the rough one that it falls back on where the views say nothing.
  std::optional<Camera> camera_guess;
  std::vector<Sight> sights;

  /// Adds the sight, or returns the one with the same pixels, so that no picture counts twice.
  Sight& add(Sight sight);
  /// The same for a stop of the stage, whose numbering of the board prevails.
  void add_stop(const Sight& sight);
};

/// The camera, which is then held, and the boards, without stripes or a stage.
Bundle points_alone(const Bundle& bundle);

/// A symmetric board may be numbered in any of its `ways`. Takes the one whose pose has the least misfit.
void renumber(Sight& sight, std::size_t ways, const std::function<double(const Six&)>& misfit);

/// Sets the pose from the board's points alone, ignoring stray ones. False when they do not fix it.
bool locate(Sight& sight, const Camera& camera);

/// Seen less predicted, for each board point.
std::vector<Eigen::Vector2d> residuals_px(const Sight& sight, const Camera& camera);

/// The located sight of each view. Views that are repeated, unusable or of another size are rejected.
std::vector<std::pair<const View*, Sight>> sights_of(const Observations& observations, const Camera& camera,
                                                     std::vector<RejectedView>& rejected);

}  // namespace sheetlight::calibration

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/geometry/board.hpp"
#include "core/geometry/stripe_look.hpp"

namespace sheetlight::calibration {

/// What was seen of one pose of the board.
struct View {
  std::string name;  ///< Its file, or any label; reports refer to it.
  /// Its place among the pictures, unusable ones included. A motion's step is measured against it.
  int index = 0;
  BoardView board;
  std::vector<Eigen::Vector2d> stripe_px;  ///< For a laser.
  /// On a robot: base_from_flange as the picture was taken.
  std::optional<Eigen::Matrix4d> flange_pose;
  std::optional<StripeLook> stripe_look;

  bool operator==(const View&) const = default;
};

struct RejectedView {
  std::string name;
  std::string reason;

  bool operator==(const RejectedView&) const = default;
};

/// The input of one calibration step.
struct Observations {
  Board board;
  std::vector<View> views;
  /// Pictures that gave no view. The solvers pass them on to their report.
  std::vector<RejectedView> rejected;

  bool operator==(const Observations&) const = default;
};

/// The median width of the views' stripes, and the colour on which three quarters of them agree.
std::optional<StripeLook> usual_stripe(const Observations& observations);

Json to_json(const Observations& observations);
/// Both throw InputError.
Board board_from_json(const Json& json);
Observations observations_from_json(const Json& json);

}  // namespace sheetlight::calibration

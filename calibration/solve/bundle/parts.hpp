#pragma once

#include <string>

#include "calibration/solve/bundle/bundle.hpp"
#include "calibration/solve/report.hpp"
#include "calibration/solve/solve.hpp"

/// How each part of a rig enters a bundle. An add_ function makes a first guess, rejects the views that
/// contradict the rest, and returns why the part cannot be solved, or nothing. A check_ function adds the
/// warnings of a settled bundle.
namespace sheetlight::calibration {

/// The bundle is empty, and leaves settled. Without `lens` the views choose it.
std::string add_camera(Bundle& bundle, const Observations& observations, std::optional<LensModel> lens,
                       Report& report, const Progress& progress);
/// For a camera that came from elsewhere: warns when the bundle's boards contradict its focal length.
void check_imported_camera(const Bundle& bundle, Report& report, const Progress& progress);
void check_camera(const Bundle& bundle, Report& report);
/// Warns when a board or marker lies so near that its size cannot have been in mm.
void check_distance(double distance_mm, Report& report);

std::string add_sheet(Bundle& bundle, const Observations& observations, int laser, Report& report);
void check_sheet(const Bundle& bundle, int laser, bool curved, Report& report);

std::string add_stage(Bundle& bundle, const Observations& observations, const MotionOptions& options,
                      Report& report);
/// Points the stage along `hint`, or by the options when there is none, and puts its origin on the table.
Motion orient_stage(Bundle& bundle, const MotionOptions& options, const std::optional<Eigen::Vector3d>& hint);
/// Also measures the step.
void check_stage(const Bundle& bundle, const MotionOptions& options, Report& report);

/// Sets the report's step from each stop's index and position, and warns of uneven or unexpected steps.
/// `noise` is how well one position is known.
void measure_step(const std::vector<Eigen::Vector2d>& stops, double noise, const MotionOptions& options,
                  Report& report);

/// What to change when the poses' positions fit once they are multiplied by `factor`; empty when that is no
/// known unit.
std::string pose_unit_advice(double factor);
std::string inverse_pose_advice();

/// `others` serve to name a wrong convention, and are indexed as the views are.
std::string add_robot(Bundle& bundle, const Observations& observations,
                      const std::vector<OtherReading>& others, Report& report);
void check_robot(const Bundle& bundle, Report& report);

/// "FILE: REASON" for one of the views that were rejected for the commonest reason; there must be some.
std::string commonest_rejection(const Report& report);

/// "only 1 of 12 pictures can be used...", with the commonest reason.
std::string too_few_views(std::size_t usable, const Report& report, std::string_view need);

/// Fills the report's views and errors. `without` is as in Statistics. `only_stops` leaves out the stripes
/// and the other sights.
void assess(const Bundle& bundle, const std::vector<std::optional<Model>>& without, bool only_stops,
            Report& report);

}  // namespace sheetlight::calibration

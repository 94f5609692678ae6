#pragma once

#include <functional>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/progress.hpp"
#include "core/fitting/tools.hpp"

/// Iterative closest points (ICP), point to plane, for aligning scans, finding a part and correcting a rig.
///
/// Each round pairs points that lie within a shrinking reach of each other, weights each gap g by
/// 1 / (1 + (g / scale)^2), and takes one Gauss-Newton step. The scale is a few times the median gap, and
/// wider while the reach still is. Unknowns that the surfaces leave free do not move.
namespace sheetlight::registration {

using fitting::Matrix6d;
using fitting::Vector6d;

struct IcpOptions {
  int rounds = 0;
  /// How far apart pairs may be at first and in the end.
  float first_reach_mm = 0;
  float last_reach_mm = 0;
  float shrink = 0.75F;  ///< Of the reach, from one round to the next.
  std::size_t fewest_pairs = 12;
};

/// How far a point is from the other surface.
struct Gap {
  float size_mm = 0;       ///< Signed.
  float tolerance_mm = 0;  ///< The least scale: so large a gap is no sign of a wrong pair.
  float trust = 1;         ///< A further factor on its weight.
};

/// A gap, and how it grows with each of up to six unknowns, judged by either surface's normal.
struct IcpPair {
  Gap gap;
  Vector6d by_own_normal = Vector6d::Zero();
  Vector6d by_other_normal = Vector6d::Zero();
};

/// The weighted means that one step needs.
struct IcpEquations {
  Matrix6d hessian = Matrix6d::Zero();
  /// The same from one surface's normals times the other's. Noise in the normals makes any unknown look
  /// determined in `hessian`, but averages out here.
  Matrix6d evidence = Matrix6d::Zero();
  Vector6d gradient = Vector6d::Zero();
  std::vector<double> weights;  ///< One for each pair; they add up to 1.
};

/// What is being moved. It holds its own unknowns, each scaled to the mm by which it moves a typical point.
class IcpModel {
 public:
  virtual ~IcpModel() = default;

  /// With the unknowns as they now are.
  virtual std::vector<IcpPair> pair_up(float reach_mm) = 0;
  /// Changes the unknowns that the last pairs determine, and returns the length of that step in mm.
  virtual double step(const IcpEquations& equations) = 0;
};

/// False when it stopped for want of pairs. Throws Cancelled.
bool iterate_closest_points(IcpModel& model, const IcpOptions& options, const Progress& progress);

/// Below this a direction counts as one in which the surfaces slide. It is the mean square of the gap that
/// a unit of movement opens, so 3e-4 is a slope of one degree.
inline constexpr double kLeastStiffness = 3e-4;

/// A moving point that has found the fixed surface, in the fixed frame. The normals agree in sign.
struct Contact {
  Eigen::Vector3f place_mm;
  Eigen::Vector3f moving_normal;
  Eigen::Vector3f fixed_normal;
  Gap gap;
};
using FindContacts =
    std::function<std::vector<Contact>(const Eigen::Isometry3f& fixed_from_moving, float reach_mm)>;

struct RigidFit {
  Eigen::Isometry3d fixed_from_moving;
  double stiffness = 0;  ///< In the loosest direction; 0 when there were too few contacts.
};

/// ICP for a rigid motion.
RigidFit fit_rigidly(const FindContacts& find_contacts, const Eigen::Isometry3d& fixed_from_moving,
                     const IcpOptions& options, const Progress& progress);

}  // namespace sheetlight::registration

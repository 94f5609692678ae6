#pragma once

#include <vector>

#include <Eigen/Geometry>

#include "core/surface/registration/surfels.hpp"

namespace sheetlight::registration {

struct Verdict {
  double overlap = 0;  ///< The share of the moving surface that lies on the fixed one.
  /// Of the surface that lies over the other surface, the share that lies on it. With the right pose, the
  /// common surface ends only where a scan does; with a wrong one the surfaces touch and then part.
  double agreement = 0;
  double score = 0;     ///< Ranks the poses of the same surfaces.
  double likeness = 0;  ///< The correlation of their brightness on the common surface.
};

/// Judges poses of one surface on another. Thread safe; the surfaces must outlive it.
class Judge {
 public:
  Judge(const Surfels& moving, const Surfels& fixed);

  /// `slack_mm` is how far apart the surfaces may be beyond their own roughness.
  [[nodiscard]] Verdict judge(const Eigen::Isometry3d& fixed_from_moving, float slack_mm) const;

  /// A point that is tested, with more weight the rarer its normal is: a large plane fits in many ways.
  struct Probe {
    std::uint32_t index = 0;
    float weight = 0;
  };

 private:
  const Surfels& moving_;
  const Surfels& fixed_;
  std::vector<Probe> moving_probes_;
  std::vector<Probe> fixed_probes_;
};

}  // namespace sheetlight::registration

#pragma once

#include <vector>

#include <Eigen/Geometry>

#include "core/surface/registration/sheet.hpp"

namespace sheetlight::registration {

struct Verdict {
  double overlap = 0;  ///< The share of the moving sheet that lies on the fixed one.
  /// Of the surface that lies over the other sheet, the share that lies on it. With the right pose, the
  /// common surface ends only where a scan does; with a wrong one the sheets touch and then part.
  double agreement = 0;
  double score = 0;     ///< Ranks the poses of the same sheets.
  double likeness = 0;  ///< The correlation of their brightness on the common surface.
};

/// Judges poses of one sheet on another. Thread safe; the sheets must outlive it.
class Judge {
 public:
  Judge(const Sheet& moving, const Sheet& fixed);

  /// `slack_mm` is how far apart the sheets may be beyond their own roughness.
  [[nodiscard]] Verdict judge(const Eigen::Isometry3d& fixed_from_moving, float slack_mm) const;

  /// A point that is tested, with more weight the rarer its normal is: a large plane fits in many ways.
  struct Probe {
    std::uint32_t index = 0;
    float weight = 0;
  };

 private:
  const Sheet& moving_;
  const Sheet& fixed_;
  std::vector<Probe> moving_probes_;
  std::vector<Probe> fixed_probes_;
};

}  // namespace sheetlight::registration

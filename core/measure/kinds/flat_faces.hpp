#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/measure/kinds/common.hpp"

namespace sheetlight {

/// A flat face as a plane or a step takes it.
struct SurveyedFace {
  fitting::PointList points;  ///< Empty when there is no face.
  PlaneFit fit;               ///< Its form and RMS include the blemishes.
  Measurement remarks;
};

/// The face at a place; without one, the whole cloud.
SurveyedFace survey_face(const MeasureInput& input, const std::optional<Eigen::Vector3d>& place_mm);

/// Surveys a face once for all the measurements of one cloud that lie on it. Thread safe, and the answers do
/// not depend on who asks first.
class SharedFaces {
 public:
  /// Every place that will be asked for, in the coordinates of the cloud's points.
  explicit SharedFaces(const std::vector<Eigen::Vector3d>& places_mm);

  /// The face of the first of those places that also holds this one. `input` has the whole cloud.
  std::shared_ptr<const SurveyedFace> at(const MeasureInput& input, const Eigen::Vector3d& place_mm);

 private:
  struct Entry {
    Eigen::Vector3d place_mm;
    std::mutex mutex;
    std::shared_ptr<const SurveyedFace> face;
  };

  std::vector<Entry> entries_;
};

}  // namespace sheetlight

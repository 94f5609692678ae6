#pragma once

#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/inspect/anchor.hpp"
#include "core/measure/relief/master.hpp"

/// Holding all of a part against its master, so that what no measurement looks at is judged too. Clouds are
/// in the plan's frame. Thread safe.
namespace sheetlight {

/// The anchor's part as `cloud` shows it. With `keep_base` nothing is taken for a table.
Master learn_master(const PointCloud& cloud, const PartAnchor& anchor, bool keep_base);
/// For a plan that has no master of its own.
Master sparse_master(const PartAnchor& anchor);

Json to_json(const Master& master);
/// Throws InputError.
Master master_from_json(const Json& json);

/// Something to tell about one place of a part.
struct Finding {
  std::string what;
  std::optional<Eigen::Vector3d> place_mm;
};

struct WholePart {
  std::vector<Finding> faults;  ///< Material that is missing, or should not be there.
  std::vector<Finding> unseen;  ///< Surface that no shadow excuses.
};

WholePart compare_with_master(const PointCloud& cloud, const Master& master);

/// A scan's heights in the master's cells.
relief::Layer heights_on(const Master& master, const PointCloud& scan,
                         const Eigen::Isometry3d& plan_from_scan);

}  // namespace sheetlight

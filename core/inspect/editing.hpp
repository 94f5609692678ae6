#pragma once

#include <string>

#include "core/inspect/inspection.hpp"

/// Changes to a plan that keep it valid.
namespace sheetlight {

/// Appends the item under the first free name of "Hole 1", "Hole 2" and so on, and returns that name.
std::string add_item(Plan& plan, PlanItem item);

/// The same for an item whose request is in the frame of the scan that `so_far` is of. Its places may be
/// followed by one for each end that `between` does not name, which means the measured feature there or else
/// adds one. A datum frame that is not named is the plan's last. Throws InputError when the scan does not
/// show the plan's part.
std::string add_pointed(Plan& plan, const Inspection& so_far, PlanItem item);

/// Lets each point that ends a distance follow the edge beside which it was chosen, if there is one and it
/// does not yet. `cloud` is the scan on which the places were chosen, in the plan's frame. Distances before
/// the item `first` are passed over.
void follow_edges(Plan& plan, const PointCloud& cloud, Vision& vision, std::size_t first = 0);

/// Distances and angles follow. Throws InputError for a name that is empty or taken.
void rename_item(Plan& plan, const std::string& name, const std::string& new_name);

/// Whatever is taken from it goes too. An emptied plan loses its anchor.
void remove_item(Plan& plan, const std::string& name);

/// Replaces the item's limits on one quantity. A check with neither a min nor a max removes them.
void set_check(Plan& plan, const std::string& name, const Tolerance& check);

/// Round limits that a measured value meets, for a person to correct from the drawing.
Tolerance suggest_check(const Quantity& quantity, double value);

}  // namespace sheetlight

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/inspect/inspection.hpp"

/// Changes to a plan that keep it valid.
namespace sheetlight {

/// Appends the item under the first free name of "STEM 1", "STEM 2" and so on, and returns that name.
std::string add_item(Plan& plan, PlanItem item, std::string_view stem);

/// Distances and angles follow. Throws InputError for a name that is empty or taken.
void rename_item(Plan& plan, const std::string& name, const std::string& new_name);

/// The distances and angles that are taken from it go too. An emptied plan loses its anchor.
void remove_item(Plan& plan, const std::string& name);

/// Replaces the item's limits on one quantity. A check with neither a min nor a max removes them.
void set_check(Plan& plan, const std::string& name, const Tolerance& check);

/// Round limits that a measured value meets, for a person to correct from the drawing.
Tolerance suggest_check(std::string_view quantity, double value);

/// The measured feature that a place on the scan lies on, among those from which a `relation` (Distance or
/// Angle) can be taken; or null. For a distance, a place on a flat face means that place and not the face.
const ItemResult* feature_at(const Inspection& inspection, const Eigen::Vector3d& place_mm,
                             MeasureKind relation);

}  // namespace sheetlight

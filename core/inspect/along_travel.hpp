#pragma once

#include "core/inspect/inspection.hpp"

namespace sheetlight {

/// For a profile tool that has limits: a section without the shape fails the part, unless the item has a
/// check on how often it is found, and the measurement learns where it failed. Other results stay as they
/// are.
void judge_along_travel(ItemResult& result);

/// Adds a line for each stretch in which a profile tool failed.
void tell_where_failed(const ItemResult& result, std::vector<std::string>& lines);

}  // namespace sheetlight

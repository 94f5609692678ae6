#pragma once

#include <string>
#include <vector>

#include "acquisition/camera/aravis/connection.hpp"

/// GenICam features by name, with the contract of CameraControl's functions.
namespace sheetlight::aravis {

std::vector<CameraFeature> read_feature_tree(Connection& connection);
CameraFeature read_feature(Connection& connection, const std::string& name);
CameraFeature write_feature(Connection& connection, const std::string& name, const std::string& value);

/// Whether the feature, as read back, has the value that was asked for.
bool holds(const CameraFeature& feature, const std::string& value);

/// The choice that equals `value` in any case. Throws UsageError, which lists the choices for `what`.
std::string choose(const Connection& connection, const std::string& what,
                   const std::vector<std::string>& choices, const std::string& value);

}  // namespace sheetlight::aravis

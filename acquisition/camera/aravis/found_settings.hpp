#pragma once

#include <string>
#include <vector>

#include "acquisition/camera/aravis/connection.hpp"

namespace sheetlight::aravis {

/// Features as they were before Sheetlight changed them.
class FoundSettings {
 public:
  /// Every feature that the common settings, the stream or Aravis may write.
  static FoundSettings all(Connection& connection);
  /// Those that a change of the trigger writes.
  static FoundSettings timing(Connection& connection);

  /// Call it before any other feature is written.
  void note(Connection& connection, const std::string& feature);

  /// Writes what differs, and passes over what the camera refuses. Acquisition must be stopped.
  void restore(Connection& connection) const;

 private:
  struct Value {
    std::string feature;
    std::string text;
    std::string trigger;  ///< The TriggerSelector that it belongs to, or empty.
  };

  static void add(Connection& connection, std::vector<Value>& values, const std::string& feature,
                  const std::string& trigger = {});
  static bool put_back(Connection& connection, const Value& value);
  void add_timing(Connection& connection);

  std::vector<Value> common_;
  std::vector<Value> noted_;
};

}  // namespace sheetlight::aravis

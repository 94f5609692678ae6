#pragma once

#include <optional>
#include <string>
#include <vector>

#include "acquisition/camera/aravis/connection.hpp"

/// What starts a frame, and how fast frames follow each other without a trigger.
namespace sheetlight::aravis {

/// kTriggerOff, then the camera's sources.
std::vector<std::string> triggers_of(Connection& connection);
/// Allied Vision's Freerun and FixedRate are sources in name only: they wait for nothing.
bool runs_by_itself(const std::string& trigger);

/// kTriggerOff for a camera that runs by itself.
std::string read_trigger(Connection& connection);
void write_trigger(Connection& connection, const std::string& trigger);
/// A software trigger fires whichever trigger is selected.
void select_frame_trigger(Connection& connection);

/// Whether the frame rate that was set applies. Otherwise the camera runs as fast as it can.
bool limits_rate(Connection& connection);
/// The rate of a camera that runs by itself, if it tells. `limit` is the rate that was set, if that applies.
std::optional<double> read_real_rate(Connection& connection, std::optional<double> limit);

}  // namespace sheetlight::aravis

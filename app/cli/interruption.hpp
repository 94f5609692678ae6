#pragma once

#include <stop_token>

namespace sheetlight::cli {

/// From the first call on, SIGINT, SIGQUIT, SIGTERM and SIGHUP request a stop, so that work can be kept and
/// lasers switched off. So does SIGTSTP while a stage is open, since a suspended program would leave them
/// lit. The third signal ends the program at once.
std::stop_token watch_for_interruption();

}  // namespace sheetlight::cli

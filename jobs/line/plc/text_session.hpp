#pragma once

#include "jobs/line/line.hpp"
#include "jobs/line/plc/listener.hpp"

namespace sheetlight::plc {

/// Answers one client of the text protocol until it leaves. `waiting` holds the results that no client has
/// asked for yet.
void serve_text(Client& client, Line& line, ResultQueue& waiting);

}  // namespace sheetlight::plc

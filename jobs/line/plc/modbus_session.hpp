#pragma once

#include "jobs/line/plc/listener.hpp"
#include "jobs/line/plc/registers.hpp"

namespace sheetlight::plc {

/// Answers one Modbus TCP client, whatever unit it names, until it leaves or sends what is not Modbus.
void serve_modbus(Client& client, Registers& registers);

}  // namespace sheetlight::plc

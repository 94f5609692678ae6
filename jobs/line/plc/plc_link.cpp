#include "jobs/line/plc/plc_link.hpp"

#include "core/base/text.hpp"
#include "jobs/line/plc/modbus_session.hpp"
#include "jobs/line/plc/text_session.hpp"

namespace sheetlight {

PlcLink::PlcLink(Line& line, const PlcOptions& options) {
  std::vector<plc::AddressRange> allowed;
  if (!options.allow.empty()) {
    for (const std::string_view range : split(options.allow, ',')) allowed.emplace_back(std::string(range));
  }
  if (!options.modbus.empty()) {
    registers_.emplace(line);
    modbus_.emplace(options.modbus, allowed,
                    [this](plc::Client& client) { plc::serve_modbus(client, *registers_); });
  }
  if (!options.tcp.empty()) {
    text_queue_ = line.follow();
    tcp_.emplace(options.tcp, allowed,
                 [this, &line](plc::Client& client) { plc::serve_text(client, line, *text_queue_); });
  }
  if (allowed.empty() && ((modbus_ && modbus_->reaches_out()) || (tcp_ && tcp_->reaches_out()))) {
    line.warn(phrase("anyone who can reach this computer can start and stop the line; name the PLC in {}",
                     setting::kAllowClients));
  }
}

std::string PlcLink::places() const {
  const std::string modbus = modbus_ ? phrase("Modbus at {}:{}", modbus_->host(), modbus_->port()) : "";
  const std::string text = tcp_ ? phrase("text at {}:{}", tcp_->host(), tcp_->port()) : "";
  return modbus + (modbus_ && tcp_ ? ", " : "") + text;
}

Bindings bind_settings(PlcOptions& options) {
  return {{setting::kModbus, options.modbus},
          {setting::kTextProtocol, options.tcp},
          {setting::kAllowClients, options.allow}};
}

}  // namespace sheetlight

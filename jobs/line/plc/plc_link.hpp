#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/line/plc/listener.hpp"
#include "jobs/line/plc/registers.hpp"

namespace sheetlight {

/// Nothing listens unless its place is given.
struct PlcOptions {
  std::string modbus;
  std::string tcp;
  std::string allow;  ///< Addresses and ranges with commas between them; empty allows all.

  [[nodiscard]] bool any() const { return !modbus.empty() || !tcp.empty(); }
};

/// Serves a line to PLCs, from construction to destruction. Neither protocol has any authentication.
class PlcLink {
 public:
  /// `line` must outlive it. Throws UsageError, or DeviceError when it cannot listen.
  PlcLink(Line& line, const PlcOptions& options);

  /// 0 for one that was not asked for.
  [[nodiscard]] int modbus_port() const { return modbus_ ? modbus_->port() : 0; }
  [[nodiscard]] int tcp_port() const { return tcp_ ? tcp_->port() : 0; }
  /// For people: "Modbus at 127.0.0.1:502".
  [[nodiscard]] std::string places() const;

 private:
  std::optional<plc::Registers> registers_;
  std::shared_ptr<ResultQueue> text_queue_;
  std::optional<plc::Listener> modbus_;
  std::optional<plc::Listener> tcp_;
};

namespace setting {
inline constexpr Setting kModbus{.name = "modbus",
                                 .label = Words("Modbus TCP"),
                                 .help = Words("Serve Modbus TCP here. A bare port means 127.0.0.1"),
                                 .shape = "HOST:PORT",
                                 .unset = Words("Off")};
inline constexpr Setting kTextProtocol{
    .name = "tcp",
    .label = Words("Text protocol"),
    .help = Words("Serve the text protocol here. A bare port means 127.0.0.1"),
    .shape = "HOST:PORT",
    .unset = Words("Off")};
inline constexpr Setting kAllowClients{
    .name = "allow",
    .label = Words("Allow only"),
    .help = Words("The addresses or ranges that may connect. Neither protocol has any other authentication"),
    .shape = "ADDRESS[/BITS],...",
    .unset = Words("Anyone")};
}  // namespace setting

Bindings bind_settings(PlcOptions& options);

}  // namespace sheetlight

#include "jobs/line/plc/modbus_session.hpp"

#include <array>
#include <memory>
#include <vector>

#include <modbus.h>
#include <sys/socket.h>

namespace sheetlight::plc {
namespace {

/// A request's header: transaction, protocol, the length of the rest, and then the unit and the function.
constexpr std::size_t kProtocolAt = 2;
constexpr std::size_t kLengthAt = 4;
constexpr std::size_t kUnitAt = 6;
constexpr std::size_t kFunctionAt = 7;
constexpr std::size_t kDataAt = 8;

int word_at(std::span<const std::uint8_t> bytes, std::size_t at) { return bytes[at] << 8 | bytes[at + 1]; }

/// Carries out a request, and returns its Modbus exception, or 0. libmodbus then sees only sound requests:
/// its own answer to others is to sleep, and to drop what the client sent next.
unsigned carry_out(std::span<const std::uint8_t> request, Registers& registers,
                   std::span<std::uint16_t, reg::kEnd> values, const std::string& by) {
  const int function = request[kFunctionAt];
  const bool reads =
      function == MODBUS_FC_READ_HOLDING_REGISTERS || function == MODBUS_FC_READ_INPUT_REGISTERS;
  const bool writes_one = function == MODBUS_FC_WRITE_SINGLE_REGISTER;
  if (!reads && !writes_one && function != MODBUS_FC_WRITE_MULTIPLE_REGISTERS)
    return MODBUS_EXCEPTION_ILLEGAL_FUNCTION;
  const int first = word_at(request, kDataAt);
  const int count = writes_one ? 1 : word_at(request, kDataAt + 2);
  if (count < 1 || count > (reads ? MODBUS_MAX_READ_REGISTERS : MODBUS_MAX_WRITE_REGISTERS))
    return MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE;
  if (first + count > reg::kEnd) return MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS;
  if (reads) {
    registers.read(values);
    return 0;
  }
  const auto data = request.subspan(kDataAt + (writes_one ? 2 : 5));
  if (std::ssize(data) != 2 * count) return MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE;
  std::vector<std::uint16_t> written;
  for (std::size_t at = 0; at < data.size(); at += 2)
    written.push_back(static_cast<std::uint16_t>(word_at(data, at)));
  switch (registers.write(first, written, by)) {
    case Registers::Written::Done: break;
    case Registers::Written::NoSuchRegister: return MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS;
    case Registers::Written::BadValue: return MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE;
    case Registers::Written::Refused: return MODBUS_EXCEPTION_SLAVE_OR_SERVER_FAILURE;
  }
  return 0;
}

}  // namespace

void serve_modbus(Client& client, Registers& registers) {
  constexpr std::uint32_t kBytePatienceS = 2;  // within one request
  const std::unique_ptr<modbus_t, void (*)(modbus_t*)> modbus(modbus_new_tcp(nullptr, 0), modbus_free);
  if (!modbus) return;
  modbus_set_socket(modbus.get(), client.socket());
  modbus_set_byte_timeout(modbus.get(), kBytePatienceS, 0);
  std::array<std::uint16_t, reg::kEnd> values{};
  modbus_mapping_t mapping{};
  mapping.nb_registers = mapping.nb_input_registers = reg::kEnd;
  mapping.tab_registers = mapping.tab_input_registers = values.data();
  const std::string by = phrase("the PLC at {}", client.address());

  std::array<std::uint8_t, MODBUS_TCP_MAX_ADU_LENGTH> bytes{};
  for (int received = 0;
       (received = modbus_receive(modbus.get(), bytes.data())) > static_cast<int>(kFunctionAt);) {
    const auto request = std::span(bytes).first(static_cast<std::size_t>(received));
    const int stated = static_cast<int>(kUnitAt) + word_at(request, kLengthAt);
    if (word_at(request, kProtocolAt) != 0 || stated < received || stated > MODBUS_TCP_MAX_ADU_LENGTH) return;
    // libmodbus leaves the data of a function that it does not know unread.
    const auto rest = static_cast<std::size_t>(stated - received);
    if (rest > 0 && ::recv(client.socket(), bytes.data() + received, rest, MSG_WAITALL) != stated - received)
      return;
    const unsigned exception = carry_out(request, registers, values, by);
    if ((exception == 0 ? modbus_reply(modbus.get(), bytes.data(), received, &mapping)
                        : modbus_reply_exception(modbus.get(), bytes.data(), exception)) < 0)
      return;
    client.note_activity();
  }
}

}  // namespace sheetlight::plc

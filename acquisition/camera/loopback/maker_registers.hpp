#pragma once

#include <functional>
#include <memory>

#include "acquisition/camera/loopback/registers.hpp"

namespace sheetlight::loopback {

/// A maker's registers in front of the loopback camera's own. What a program writes there is read through the
/// maker's description and passed on, and what the camera made of it shows there again.
class MakerRegisters {
 public:
  virtual ~MakerRegisters() = default;
  /// As those of Registers.
  virtual Status read(std::uint32_t address, std::uint32_t size, std::vector<std::uint8_t>& reply) const = 0;
  virtual Status write(std::uint32_t address, Bytes bytes) = 0;
};

/// Writes to one of the camera's own registers, and acts on it.
using OwnWrite = std::function<Status(std::uint32_t address, Bytes bytes)>;

/// For `options.description`. `own` must be as at power-on, and outlive it. Throws InputError for a file that
/// describes no camera.
std::unique_ptr<MakerRegisters> make_maker_registers(const LoopbackOptions& options, Registers& own,
                                                     OwnWrite write_own);

}  // namespace sheetlight::loopback

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "acquisition/camera/aravis/offline_description.hpp"
#include "acquisition/camera/loopback/registers.hpp"

namespace sheetlight::loopback {

/// The memory behind a maker's description. A description says how features follow from registers, but not
/// what the registers hold. This finds out by trial what they must hold for a feature to be there, or to have
/// a value.
class DescribedMemory {
 public:
  /// Evaluates something in the description. NaN when that fails.
  using Reading = std::function<double()>;

  /// GigE Vision's own registers are those of `standard`, which must outlive it.
  explicit DescribedMemory(Registers& standard);

  [[nodiscard]] const aravis::OfflineDescription& description() const { return description_; }
  [[nodiscard]] static bool is_standard(std::uint64_t address);

  void load(std::uint32_t address, std::span<std::uint8_t> bytes) const;
  void store(std::uint32_t address, Bytes bytes);

  /// Keeps the words on which `reading` depends from being changed for the sake of anything else.
  void claim(const Reading& reading);
  /// Sets as few bits as make `condition` other than 0.
  void satisfy(const Reading& condition);
  /// Fills the constants by which a feature is scaled, so that it can hold a value near `typical`.
  void scale(const Reading& reading, const std::function<void(double)>& write, double typical);
  /// Finds and claims the word with which steer() moves `reading`. Nothing when it follows from claimed
  /// words.
  std::optional<std::uint32_t> lever_of(const Reading& reading, double typical);
  /// Brings `reading`, which rises or falls with that word, as near to `target` as it goes.
  void steer(std::uint32_t lever, const Reading& reading, double target);
  /// The address and value of the last word that `action` writes.
  std::optional<std::pair<std::uint32_t, std::uint32_t>> last_write_of(const std::function<void()>& action);

  [[nodiscard]] std::uint32_t word(std::uint32_t address) const;

 private:
  void set_word(std::uint32_t address, std::uint32_t value);
  std::set<std::uint32_t> words_read_by(const Reading& reading);
  std::vector<std::uint32_t> free_words_of(const Reading& reading);

  Registers& standard_;
  std::map<std::uint32_t, std::uint32_t> words_;
  std::set<std::uint32_t> claimed_;
  std::set<std::uint32_t> read_;
  std::optional<std::uint32_t> written_;
  aravis::OfflineDescription description_;
};

}  // namespace sheetlight::loopback

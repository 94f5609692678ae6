#include "acquisition/camera/loopback/described_memory.hpp"

#include <algorithm>
#include <cmath>

namespace sheetlight::loopback {
namespace {

/// Above this, the stream channel's registers differ from maker to maker.
constexpr std::uint32_t kStandardEnd = 0xD20;
/// What a description's constants turn out to be: the upper half of a long number, the fraction bits of a
/// fixed-point one, and the ticks of a clock in a second.
constexpr std::uint32_t kLikelyConstants[]{0, 16, 1'000'000};
/// Positive as a signed number, and finite as a float.
constexpr std::uint32_t kLargestLever = 0x7F000000;

/// No round number, so that a coarse scale shows.
double awkward_near(double typical) { return 1.01 * typical + 0.37; }

double miss(const DescribedMemory::Reading& reading, double target) {
  const double distance = std::abs(reading() - target);
  return std::isnan(distance) ? HUGE_VAL : distance;
}

}  // namespace

DescribedMemory::DescribedMemory(Registers& standard)
    : standard_(standard),
      description_(
          standard.description(),
          [this](std::uint64_t address, std::span<std::uint8_t> bytes) {
            for (std::uint64_t at = address / 4 * 4; at < address + bytes.size(); at += 4)
              read_.insert(static_cast<std::uint32_t>(at));
            load(static_cast<std::uint32_t>(address), bytes);
            return true;
          },
          [this](std::uint64_t address, std::span<std::uint8_t> bytes) {
            written_ = static_cast<std::uint32_t>(address + bytes.size() - 1) / 4 * 4;
            store(static_cast<std::uint32_t>(address), bytes);
            return true;
          }) {}

bool DescribedMemory::is_standard(std::uint64_t address) { return address < kStandardEnd; }

std::uint32_t DescribedMemory::word(std::uint32_t address) const {
  if (is_standard(address)) return standard_.word(address);
  const auto found = words_.find(address);
  return found != words_.end() ? found->second : 0;
}

void DescribedMemory::set_word(std::uint32_t address, std::uint32_t value) {
  if (is_standard(address)) return standard_.set_word(address, value);
  words_[address] = value;
}

void DescribedMemory::load(std::uint32_t address, std::span<std::uint8_t> bytes) const {
  for (std::uint8_t& byte : bytes) {
    byte = static_cast<std::uint8_t>(word(address / 4 * 4) >> (24 - address % 4 * 8));
    ++address;
  }
}

void DescribedMemory::store(std::uint32_t address, Bytes bytes) {
  for (const std::uint32_t byte : bytes) {
    const std::uint32_t shift = 24 - address % 4 * 8;
    set_word(address / 4 * 4, (word(address / 4 * 4) & ~(0xFFU << shift)) | byte << shift);
    ++address;
  }
}

std::set<std::uint32_t> DescribedMemory::words_read_by(const Reading& reading) {
  read_.clear();
  reading();
  return read_;
}

std::vector<std::uint32_t> DescribedMemory::free_words_of(const Reading& reading) {
  std::vector<std::uint32_t> words;
  for (const std::uint32_t address : words_read_by(reading)) {
    if (!claimed_.contains(address)) words.push_back(address);
  }
  return words;
}

void DescribedMemory::claim(const Reading& reading) { claimed_.merge(words_read_by(reading)); }

void DescribedMemory::satisfy(const Reading& condition) {
  const auto met = [&] { return std::abs(condition()) > 0; };
  if (met()) return;
  std::map<std::uint32_t, std::uint32_t> before;
  for (const std::uint32_t address : free_words_of(condition)) before[address] = word(address);
  const auto met_with = [&](std::uint32_t bits) {
    for (const auto& [address, value] : before) set_word(address, value | bits);
    return met();
  };
  bool found = met_with(~0U);
  for (std::uint32_t bit = 1; !found && bit != 0; bit <<= 1) found = met_with(bit);
  if (!found) {
    met_with(0);
    return;
  }
  // The same words say what else is there, and what is locked.
  for (const auto& [address, value] : before) {
    for (std::uint32_t bit = 1U << 31; bit != 0; bit >>= 1) {
      const std::uint32_t enough = word(address);
      set_word(address, (enough & ~bit) | value);
      if (!met()) set_word(address, enough);
    }
  }
}

void DescribedMemory::scale(const Reading& reading, const std::function<void(double)>& write,
                            double typical) {
  const double target = awkward_near(typical);
  const std::set<std::uint32_t> words = words_read_by(reading);
  const auto miss_with = [&](std::uint32_t constant) {
    for (const std::uint32_t address : words) set_word(address, constant);
    write(target);
    return miss(reading, target);
  };
  miss_with(std::ranges::min(kLikelyConstants, {}, miss_with));
}

std::optional<std::uint32_t> DescribedMemory::lever_of(const Reading& reading, double typical) {
  const double target = awkward_near(typical);
  const std::vector<std::uint32_t> words = free_words_of(reading);
  if (words.empty()) return std::nullopt;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> trials;
  for (const std::uint32_t lever : words) {
    for (const std::uint32_t constant : kLikelyConstants) trials.emplace_back(lever, constant);
  }
  const auto miss_with = [&](const std::pair<std::uint32_t, std::uint32_t>& trial) {
    for (const std::uint32_t address : words) set_word(address, trial.second);
    steer(trial.first, reading, target);
    return miss(reading, target);
  };
  const auto best = std::ranges::min(trials, {}, miss_with);
  miss_with(best);
  claimed_.insert(words.begin(), words.end());
  return best.first;
}

void DescribedMemory::steer(std::uint32_t lever, const Reading& reading, double target) {
  const auto reading_at = [&](std::uint32_t value) {
    set_word(lever, value);
    return reading();
  };
  // 0 may be a divisor, so it is only tried at the end.
  std::uint32_t low = 1;
  std::uint32_t high = kLargestLever;
  const bool rises = reading_at(low) < reading_at(high);
  while (high - low > 1) {
    const std::uint32_t middle = low + (high - low) / 2;
    ((reading_at(middle) < target) == rises ? low : high) = middle;
  }
  set_word(lever, std::ranges::min({low, high, 0U}, {}, [&](std::uint32_t value) {
             set_word(lever, value);
             return miss(reading, target);
           }));
}

std::optional<std::pair<std::uint32_t, std::uint32_t>> DescribedMemory::last_write_of(
    const std::function<void()>& action) {
  written_.reset();
  action();
  if (!written_) return std::nullopt;
  return std::pair(*written_, word(*written_));
}

}  // namespace sheetlight::loopback

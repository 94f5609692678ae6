#include "jobs/line/plc/registers.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

namespace sheetlight::plc {
namespace {

enum Command : std::uint16_t { kStopCommand = 0, kStartCommand = 1, kJobCommand = 5, kSerialCommand = 6 };

constexpr int kRegistersPerCheck = 3;
constexpr std::int32_t kNotMeasured = std::numeric_limits<std::int32_t>::min();

/// With the high word first.
void put_number(std::span<std::uint16_t> words, std::int64_t value) {
  auto bits = static_cast<std::uint64_t>(value);
  for (auto word = words.rbegin(); word != words.rend(); ++word, bits >>= 16)
    *word = static_cast<std::uint16_t>(bits);
}

void put_text(std::span<std::uint16_t> words, const std::string& text) {
  for (std::size_t i = 0; i < std::min(words.size(), text.size()); ++i)
    words[i] = static_cast<unsigned char>(text[i]);
}

/// A value beyond the range shows as the range's end.
std::int32_t thousandths_of(const std::optional<double>& value) {
  constexpr double kLargest = std::numeric_limits<std::int32_t>::max();
  if (!value || !std::isfinite(*value)) return kNotMeasured;
  return static_cast<std::int32_t>(std::clamp(std::round(*value * 1000), -kLargest, kLargest));
}

}  // namespace

Registers::Registers(Line& line, std::size_t queue_capacity)
    : line_(line), queue_(line.follow(queue_capacity)) {}

void Registers::read(std::span<std::uint16_t, reg::kEnd> values) {
  const LineStatus status = line_.status();
  std::ranges::fill(values, 0);
  values[reg::kState] = static_cast<std::uint16_t>(status.state);
  put_number(values.subspan(reg::kHeartbeat, 1),
             std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - began_).count());
  std::size_t next = reg::kCounts;
  for (const std::int64_t count :
       {status.parts.seen(), status.parts.passed, status.parts.failed, status.parts.invalid}) {
    put_number(values.subspan(next, 2), count);
    next += 2;
  }
  put_text(values.subspan(reg::kJobName, reg::kTextLength), status.job_key());

  const std::scoped_lock lock(mutex_);
  std::ranges::copy(order_, values.begin());
  values[reg::kWaiting] = static_cast<std::uint16_t>(queue_->waiting());
  values[reg::kOverflow] = queue_->lost() > 0 ? 1 : 0;
  const PartResult none;
  const PartResult& part = shown_ ? *shown_ : none;
  values[reg::kVerdict] = part.verdict == PartVerdict::Fail ? 0 : part.verdict == PartVerdict::Pass ? 1 : 2;
  put_text(values.subspan(reg::kSerial, reg::kTextLength), part.trace.serial);
  put_number(values.subspan(reg::kPartNumber, 4), part.number);
  for (std::size_t i = 0; reg::kChecks + kRegistersPerCheck * (i + 1) <= values.size(); ++i) {
    const auto words = values.subspan(reg::kChecks + kRegistersPerCheck * i, kRegistersPerCheck);
    const bool exists = i < part.checks.size();
    put_number(words.first(2), exists ? thousandths_of(part.checks[i].value) : kNotMeasured);
    words[2] = exists && part.checks[i].verdict == PartVerdict::Pass ? 1 : 0;
  }
}

Registers::Written Registers::write(int first, std::span<const std::uint16_t> values, const std::string& by) {
  std::unique_lock lock(mutex_);
  if (values.size() == 1 && (first == reg::kAdvance || first == reg::kOverflow)) {
    if (values[0] > (first == reg::kAdvance ? 1 : 0)) return Written::BadValue;
    if (first == reg::kOverflow) queue_->forget_losses();
    if (auto oldest = values[0] == 1 ? queue_->next() : nullptr) shown_ = std::move(oldest);
    return Written::Done;
  }
  if (first + std::ssize(values) > std::ssize(order_)) return Written::NoSuchRegister;
  std::ranges::copy(values, order_.begin() + first);
  if (first != reg::kCommand) return Written::Done;
  const auto letters = std::span(order_).subspan(reg::kArgument);
  const auto end = std::ranges::find(letters, 0);
  const bool takes_text = values[0] == kJobCommand || values[0] == kSerialCommand;
  if (takes_text &&
      std::any_of(letters.begin(), end, [](std::uint16_t letter) { return letter < ' ' || letter > 0xFF; }))
    return Written::BadValue;
  std::string argument;
  std::transform(letters.begin(), end, std::back_inserter(argument),
                 [](std::uint16_t letter) { return static_cast<char>(letter); });
  lock.unlock();
  return obey(values[0], argument, by);
}

Registers::Written Registers::obey(std::uint16_t command, const std::string& argument,
                                   const std::string& by) {
  try {
    switch (command) {
      case kStopCommand: line_.stop(); break;
      case kStartCommand: line_.start(); break;
      case kJobCommand: line_.load_named(argument, by); break;
      case kSerialCommand: line_.give_serial(argument); break;
      default: return Written::BadValue;
    }
    return Written::Done;
  } catch (const Error& error) {
    line_.warn(phrase("an order from {} was refused: {}", by, error.what()));
    return Written::Refused;
  }
}

}  // namespace sheetlight::plc

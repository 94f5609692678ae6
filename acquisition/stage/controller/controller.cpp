#include "acquisition/stage/controller/controller.hpp"

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "acquisition/stage/controller/grbl_family.hpp"
#include "acquisition/stage/controller/replies.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

constexpr auto kAskAgainAfter = 1500ms;
/// In reply timeouts: how long a starting board may keep quiet, and how long it may take in all. FluidNC
/// tells of its progress while it joins a network.
constexpr double kQuietStart = 3;
constexpr double kLongestStart = 20;

/// Opening the port restarts most boards, and they hear nothing meanwhile, so the question is repeated.
std::optional<Firmware> ask_firmware(SerialPort& port, const StageSettings& settings) {
  const Clock::duration quiet = from_seconds(kQuietStart * settings.reply_timeout_s);
  const Clock::time_point latest = Clock::now() + from_seconds(kLongestStart * settings.reply_timeout_s);
  Clock::time_point deadline = Clock::now() + quiet;
  while (Clock::now() < deadline) {
    if (settings.firmware != Firmware::Marlin) port.write("?");
    if (settings.firmware.value_or(Firmware::Marlin) == Firmware::Marlin) port.write("\nM115\n");
    const Clock::time_point again = std::min<Clock::time_point>(Clock::now() + kAskAgainAfter, deadline);
    while (const std::optional<std::string> line = port.read_line(again)) {
      if (line->starts_with("FIRMWARE_NAME")) return Firmware::Marlin;
      if (line->starts_with("Horus")) return Firmware::Horus;
      if (line->starts_with("Grbl")) return Firmware::Grbl;
      if (parse_grbl_status(*line)) {
        // Horus reports as GRBL 0.9 does, and only its greeting tells them apart.
        const bool old_style = line->find('|') == std::string::npos;
        const bool horus = old_style && hold_and_reset(port, settings).greeting.starts_with("Horus");
        return horus ? Firmware::Horus : Firmware::Grbl;
      }
      if (line->starts_with("[MSG:")) deadline = std::min(Clock::now() + quiet, latest);
      if (Clock::now() > again) break;
    }
  }
  return std::nullopt;
}

std::string wanted_firmware(const StageSettings& settings) {
  if (!settings.firmware) return phrase("GRBL, Marlin or Horus");
  return setting::kFirmwareChoices[static_cast<std::size_t>(*settings.firmware)].label.text();
}

}  // namespace

Controller::Controller(SerialPort& port, const StageSettings& settings, std::string_view firmware,
                       std::vector<LaserSwitch> usual_lasers)
    : port_(port),
      settings_(settings),
      lasers_(std::move(usual_lasers)),
      name_(phrase("{} on {}", firmware, port.name())) {
  if (!settings.lasers.empty()) lasers_ = settings.lasers;
  if (!settings.output) return;
  // Lasers are numbered by their place, so only the last can be given up.
  if (lasers_.back() == *settings.output) lasers_.pop_back();
  const auto shared = [&](const LaserSwitch& laser) { return laser.off == settings.output->off; };
  if (std::ranges::any_of(lasers_, shared)) {
    throw UsageError(phrase("the output {}/{} of {} also switches a laser", settings.output->on,
                            settings.output->off, name_),
                     remedy("choose another, or name the lasers' with {}", setting::kLaserSwitch));
  }
}

void Controller::switch_lasers(unsigned from, unsigned to) {
  for (std::size_t i = 0; i < lasers_.size(); ++i) {
    if (((from & ~to) >> i & 1U) != 0) command(lasers_[i].off);
  }
  for (std::size_t i = 0; i < lasers_.size(); ++i) {
    if (((to & ~from) >> i & 1U) != 0) command(lasers_[i].on);
  }
}

void Controller::switch_output(bool on) { command(on ? settings_.output->on : settings_.output->off); }

void Controller::halt_unheard() {
  for (const Utterance& utterance : last_words()) {
    port_.write(utterance.bytes);
    std::this_thread::sleep_for(utterance.pause);
  }
}

std::string Controller::off_lines() const {
  std::string lines;
  for (const LaserSwitch& laser : lasers_) lines += laser.off + '\n';
  if (settings_.output) lines += settings_.output->off + '\n';
  return lines;
}

void Controller::command(std::string_view line, const Listener& listener, double working_s) {
  const std::string reply = exchange(line, listener, working_s);
  if (kind_of(reply) == ReplyKind::Refusal) fail_refused(line, reply);
}

bool Controller::try_command(std::string_view line, const Listener& listener) {
  const std::string reply = exchange(line, listener, 0);
  // Marlin follows its complaint with an "ok".
  if (reply.starts_with("echo:")) expect_line(reply_deadline());
  return kind_of(reply) == ReplyKind::Ok;
}

std::string Controller::exchange(std::string_view line, const Listener& listener, double working_s) {
  port_.write(fmt::format("{}\n", line));
  Clock::time_point deadline = reply_deadline(working_s);
  while (true) {
    std::string reply = expect_line(deadline);
    const ReplyKind kind = kind_of(reply);
    if (kind == ReplyKind::Ok || kind == ReplyKind::Refusal) return reply;
    if (reply.starts_with("echo:busy")) deadline = std::max(deadline, reply_deadline());
    if (listener) listener(reply);
    if (Clock::now() > deadline + from_seconds(settings_.reply_timeout_s)) fail_silent();
  }
}

std::string Controller::expect_line(Clock::time_point deadline) {
  std::optional<std::string> line = port_.read_line(deadline);
  if (!line) fail_silent();
  check_for_trouble(*line);
  return std::move(*line);
}

void Controller::check_for_trouble(std::string_view line) const {
  const ReplyKind kind = kind_of(line);
  if (kind == ReplyKind::Alarm) throw DeviceError(phrase("{} reports {}", name_, explain(line)));
  if (kind == ReplyKind::Restart) {
    throw DeviceError(phrase("{} restarted and lost its position; check its power, and home it", name_));
  }
}

void Controller::fail_refused(std::string_view line, std::string_view reply) const {
  throw DeviceError(phrase("{} refused \"{}\": {}", name_, line, explain(reply)));
}

Clock::time_point Controller::reply_deadline(double working_s) const {
  return Clock::now() + from_seconds(settings_.reply_timeout_s + working_s);
}

void Controller::fail_silent() const {
  throw Silence(
      phrase("{} did not answer for {} s; check its cable and power", name_, settings_.reply_timeout_s));
}

std::unique_ptr<Controller> connect(SerialPort& port, const StageSettings& settings) {
  const std::optional<Firmware> firmware = ask_firmware(port, settings);
  // A board that answers keeps its position for the next program. One that hangs is restarted for it.
  port.restart_board_on_reopening(!firmware);
  if (!firmware) {
    throw DeviceError(phrase("no {} controller answers on {} at {} baud", wanted_firmware(settings),
                             port.name(), settings.baud),
                      remedy("check its power and {} (usually 115200 or 250000)", setting::kBaud));
  }
  std::unique_ptr<Controller> controller = firmware == Firmware::Grbl    ? make_grbl(port, settings)
                                           : firmware == Firmware::Horus ? make_horus(port, settings)
                                                                         : make_marlin(port, settings);
  controller->prepare();
  return controller;
}

}  // namespace sheetlight::stage

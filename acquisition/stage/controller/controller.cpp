#include "acquisition/stage/controller/controller.hpp"

#include <fmt/core.h>

#include "acquisition/stage/controller/replies.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

/// Opening the port restarts most boards, and they hear nothing meanwhile, so the question is repeated.
std::optional<Firmware> ask_firmware(SerialPort& port, const StageSettings& settings) {
  const Clock::time_point deadline = Clock::now() + from_seconds(3 * settings.reply_timeout_s);
  while (Clock::now() < deadline) {
    if (settings.firmware != Firmware::Marlin) port.write("?");
    if (settings.firmware != Firmware::Grbl) port.write("\nM115\n");
    const Clock::time_point again = std::min<Clock::time_point>(Clock::now() + 1500ms, deadline);
    while (const std::optional<std::string> line = port.read_line(again)) {
      if (parse_grbl_status(*line) || line->starts_with("Grbl")) return Firmware::Grbl;
      if (line->starts_with("FIRMWARE_NAME")) return Firmware::Marlin;
      if (Clock::now() > again) break;
    }
  }
  return std::nullopt;
}

}  // namespace

Controller::Controller(SerialPort& port, const StageSettings& settings, std::string_view firmware,
                       std::vector<LaserSwitch> usual_lasers)
    : port_(port),
      settings_(settings),
      name_(phrase("{} on {}", firmware, port.name())),
      lasers_(std::move(usual_lasers)) {
  if (!settings.lasers.empty()) lasers_ = settings.lasers;
}

void Controller::switch_lasers(unsigned from, unsigned to) {
  for (std::size_t i = 0; i < lasers_.size(); ++i) {
    if (((from & ~to) >> i & 1U) != 0) command(lasers_[i].off);
  }
  for (std::size_t i = 0; i < lasers_.size(); ++i) {
    if (((to & ~from) >> i & 1U) != 0) command(lasers_[i].on);
  }
}

void Controller::command(std::string_view line, const Listener& listener, double working_s) {
  port_.write(fmt::format("{}\n", line));
  Clock::time_point deadline = reply_deadline(working_s);
  while (true) {
    const std::string reply = expect_line(deadline);
    const ReplyKind kind = kind_of(reply);
    if (kind == ReplyKind::Ok) return;
    if (kind == ReplyKind::Refusal) {
      throw DeviceError(phrase("{} refused \"{}\": {}", name_, line, explain(reply)));
    }
    if (reply.starts_with("echo:busy")) deadline = std::max(deadline, reply_deadline());
    if (listener) listener(reply);
    if (Clock::now() > deadline + from_seconds(settings_.reply_timeout_s)) fail_silent();
  }
}

std::string Controller::expect_line(Clock::time_point deadline) {
  std::optional<std::string> line = port_.read_line(deadline);
  if (!line) fail_silent();
  const ReplyKind kind = kind_of(*line);
  if (kind == ReplyKind::Alarm) throw DeviceError(phrase("{} reports {}", name_, explain(*line)));
  if (kind == ReplyKind::Restart) {
    throw DeviceError(phrase("{} restarted and lost its position; check its power, and home it", name_));
  }
  return std::move(*line);
}

Clock::time_point Controller::reply_deadline(double working_s) const {
  return Clock::now() + from_seconds(settings_.reply_timeout_s + working_s);
}

void Controller::fail_silent() const {
  throw DeviceError(
      phrase("{} did not answer for {} s; check its cable and power", name_, settings_.reply_timeout_s));
}

std::unique_ptr<Controller> connect(SerialPort& port, const StageSettings& settings) {
  const std::optional<Firmware> firmware = ask_firmware(port, settings);
  if (!firmware) {
    const std::string wanted = !settings.firmware                    ? phrase("GRBL or Marlin")
                               : settings.firmware == Firmware::Grbl ? "GRBL"
                                                                     : "Marlin";
    throw DeviceError(phrase("no {} controller answers on {} at {} baud", wanted, port.name(), settings.baud),
                      remedy("check its power and {} (usually 115200 or 250000)", setting::kBaud));
  }
  std::unique_ptr<Controller> controller =
      firmware == Firmware::Grbl ? make_grbl(port, settings) : make_marlin(port, settings);
  controller->prepare();
  return controller;
}

}  // namespace sheetlight::stage

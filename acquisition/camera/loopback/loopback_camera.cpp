#include "acquisition/camera/loopback/loopback_camera.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <thread>

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "acquisition/camera/loopback/maker_registers.hpp"
#include "acquisition/camera/loopback/sender.hpp"
#include "core/base/error.hpp"

namespace sheetlight {
namespace {

using namespace loopback;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::uint16_t kControlPort = 3956;
constexpr std::size_t kRequestHeaderBytes = 8;
constexpr std::uint8_t kRequestKey = 0x42;
constexpr std::uint8_t kWantsReply = 0x01;
constexpr std::uint8_t kLongIdsFlag = 0x10;
constexpr std::uint32_t kIdentityBytes = 0xF8;
constexpr std::uint32_t kLongestRead = 536;

/// A reply's number is its request's plus one.
enum Request : std::uint16_t {
  kIdentify = 0x02,
  kResend = 0x40,
  kReadWords = 0x80,
  kWriteWords = 0x82,
  kReadMemory = 0x84,
  kWriteMemory = 0x86,
};

std::uint32_t word_at(Bytes bytes, std::size_t offset) {
  return static_cast<std::uint32_t>(load_big_endian(bytes.subspan(offset, 4)));
}

LoopbackOptions validated(LoopbackOptions options) {
  const auto differs = [&](const Image& picture) {
    return picture.layout() != options.pictures.front().layout();
  };
  if (options.pictures.empty() || std::ranges::any_of(options.pictures, differs)) {
    throw UsageError("the loopback camera needs pictures of one size and format");
  }
  if (!(options.frames_per_s >= kLoopbackLowestRate && options.frames_per_s <= kLoopbackHighestRate)) {
    throw UsageError(fmt::format("the loopback camera cannot send {:g} frames/s; give {:g} to {:g}",
                                 options.frames_per_s, kLoopbackLowestRate, kLoopbackHighestRate));
  }
  return options;
}

}  // namespace

class LoopbackCamera::Device {
 public:
  explicit Device(LoopbackOptions options) : options_(validated(std::move(options))) {
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(kControlPort), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (::bind(control_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw DeviceError(
          fmt::format("cannot serve a camera at 127.0.0.1, port {}: {}; stop any other simulated camera",
                      kControlPort, std::strerror(errno)));
    }
    power_on();
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void wake() const { ::eventfd_write(wake_.get(), 1); }

  std::atomic<bool> plugged = true;
  std::atomic<bool> lost_power = false;
  std::atomic<int> pulses = 0;
  std::atomic<bool> output = false;
  std::atomic<std::int64_t> output_pulses = 0;
  std::atomic<std::int64_t> frames_sent = 0;
  std::atomic<std::int64_t> requests_received = 0;

 private:
  void power_on() {
    registers_ = Registers(options_);
    output = false;
    if (!options_.description.empty())
      maker_ = make_maker_registers(options_, registers_, [this](std::uint32_t address, Bytes bytes) {
        return write_own(address, bytes);
      });
    powered_at_ = Clock::now();
  }

  void run(const std::stop_token& stop) {
    ::prctl(PR_SET_NAME, kLoopbackThreadName);
    // The usual 50 us by which a sleep may overrun are a quarter of a frame at 10 Gbit/s.
    ::prctl(PR_SET_TIMERSLACK, 1000UL);
    const std::stop_callback on_stop(stop, [this] { wake(); });
    while (!stop.stop_requested()) {
      wait_until(free_running() ? std::min(next_frame_at(), Clock::now() + 1s)
                                : Clock::now() + (triggers_ > 0 ? 0s : 1s));
      serve_requests();
      const auto heartbeat = std::chrono::milliseconds(registers_.word(kHeartbeatMs));
      if (controller_port_ != 0 && Clock::now() > heard_at_ + heartbeat) release_control();
      const int new_pulses = pulses.exchange(0);
      if (waits_for(kTriggerFromLine1)) triggers_ += new_pulses;
      if (!acquiring()) triggers_ = 0;
      if (free_running() ? Clock::now() >= next_frame_at() : triggers_ > 0) take_frame();
      if (options_.early_leader && acquiring() && !free_running())
        sender_.announce(frames_sent, std::chrono::nanoseconds(Clock::now() - powered_at_).count());
    }
  }

  void wait_until(Clock::time_point deadline) {
    const std::int64_t ns =
        std::max<std::int64_t>(std::chrono::nanoseconds(deadline - Clock::now()).count(), 0);
    const timespec timeout{ns / 1'000'000'000, ns % 1'000'000'000};
    std::array<pollfd, 2> watched{{{control_.get(), POLLIN}, {wake_.get(), POLLIN}}};
    eventfd_t ignored = 0;
    if (::ppoll(watched.data(), watched.size(), &timeout, nullptr) > 0 && watched[1].revents != 0)
      ::eventfd_read(wake_.get(), &ignored);
  }

  [[nodiscard]] bool acquiring() const {
    return plugged && !lost_power && registers_.word(kAcquiring) != 0 &&
           frames_sent < options_.frame_count.value_or(INT64_MAX);
  }
  [[nodiscard]] bool free_running() const { return acquiring() && !registers_.waits_for_trigger(); }
  [[nodiscard]] bool waits_for(std::uint32_t source) const {
    return registers_.word(kTriggerMode) != 0 && registers_.word(kTriggerSource) == source;
  }

  [[nodiscard]] std::chrono::nanoseconds period() const {
    return std::chrono::nanoseconds(std::llround(1e9 / registers_.real(kRealRate)));
  }

  /// A busy host makes it late; it then catches up gently, and its clock still shows an even beat.
  [[nodiscard]] Clock::time_point next_frame_at() const {
    return frames_sent == 0 ? exposed_at_ : std::max(exposed_at_ + period(), sent_at_ + period() / 2);
  }

  void take_frame() {
    sent_at_ = Clock::now();
    if (!free_running()) {
      exposed_at_ = sent_at_;
    } else if (frames_sent > 0) {
      exposed_at_ += period();
    }
    triggers_ = std::max(triggers_ - 1, 0);
    sender_.send(frames_sent, std::chrono::nanoseconds(exposed_at_ - powered_at_).count(), period() / 2);
    ++frames_sent;
  }

  void release_control() {
    controller_port_ = 0;
    for (const std::uint32_t address : {kPrivilege, kAcquiring, kStreamPort}) registers_.set_word(address, 0);
  }

  void serve_requests() {
    for (;;) {
      std::array<std::uint8_t, 1024> bytes{};
      sockaddr_in from{};
      socklen_t from_size = sizeof from;
      const ssize_t size = ::recvfrom(control_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT,
                                      reinterpret_cast<sockaddr*>(&from), &from_size);
      if (plugged && lost_power.exchange(false)) {
        power_on();
        release_control();
      }
      if (size < 0) return;
      ++requests_received;
      if (plugged && static_cast<std::size_t>(size) >= kRequestHeaderBytes && bytes[0] == kRequestKey) {
        serve(Bytes(bytes).first(static_cast<std::size_t>(size)), from);
      }
    }
  }

  void serve(Bytes request, const sockaddr_in& from) {
    const auto kind = static_cast<std::uint16_t>(load_big_endian(request.subspan(2, 2)));
    const Bytes body = request.subspan(kRequestHeaderBytes);
    if (kind == kResend) return resend(body, (request[1] & kLongIdsFlag) != 0);

    // Every request comes from this machine, so a port names a program.
    asker_port_ = from.sin_port;
    std::vector<std::uint8_t> answer;
    const Status status = carry_out(kind, body, answer);
    if (asker_port_ == controller_port_) heard_at_ = Clock::now();
    if ((request[1] & kWantsReply) == 0) return;

    std::vector<std::uint8_t> reply;
    append_big_endian(reply, static_cast<std::uint16_t>(status), 2);
    append_big_endian(reply, kind + 1U, 2);
    append_big_endian(reply, answer.size(), 2);
    append_big_endian(reply, load_big_endian(request.subspan(6, 2)), 2);
    reply.insert(reply.end(), answer.begin(), answer.end());
    ::sendto(control_.get(), reply.data(), reply.size(), 0, reinterpret_cast<const sockaddr*>(&from),
             sizeof from);
  }

  void resend(Bytes body, bool long_ids) {
    if (body.size() < (long_ids ? 20U : 12U) || registers_.word(kAcquiring) == 0) return;
    sender_.resend(load_big_endian(long_ids ? body.subspan(12, 8) : body.subspan(2, 2)), word_at(body, 4),
                   word_at(body, 8));
  }

  Status carry_out(std::uint16_t kind, Bytes body, std::vector<std::uint8_t>& answer) {
    Status status = Status::Success;
    std::size_t done = 0;
    switch (kind) {
      case kIdentify: return registers_.read(0, kIdentityBytes, answer);
      case kReadWords:
        for (; status == Status::Success && done + 4 <= body.size(); done += 4)
          status = read(word_at(body, done), 4, answer);
        return status;
      case kWriteWords:
        for (; status == Status::Success && done + 8 <= body.size(); done += 8)
          status = write(word_at(body, done), body.subspan(done + 4, 4));
        append_big_endian(answer, done / 8, 4);
        return status;
      case kReadMemory:
        if (body.size() < 8 || word_at(body, 4) > kLongestRead) return Status::InvalidParameter;
        append_big_endian(answer, word_at(body, 0), 4);
        return read(word_at(body, 0), word_at(body, 4), answer);
      case kWriteMemory:
        if (body.size() < 4) return Status::InvalidParameter;
        append_big_endian(answer, body.size() - 4, 4);
        return write(word_at(body, 0), body.subspan(4));
      default: return Status::NotImplemented;
    }
  }

  Status read(std::uint32_t address, std::uint32_t size, std::vector<std::uint8_t>& answer) const {
    return maker_ ? maker_->read(address, size, answer) : registers_.read(address, size, answer);
  }

  Status write(std::uint32_t address, Bytes bytes) {
    const bool claims = address == kPrivilege && controller_port_ == 0;
    if (asker_port_ != controller_port_ && !claims) return Status::AccessDenied;
    return maker_ ? maker_->write(address, bytes) : write_own(address, bytes);
  }

  Status write_own(std::uint32_t address, Bytes bytes) {
    const bool was_acquiring = registers_.word(kAcquiring) != 0;
    if (const Status status = registers_.write(address, bytes); status != Status::Success) return status;

    if (!output.exchange(registers_.output()) && output) ++output_pulses;
    if (address == kPrivilege) {
      controller_port_ = asker_port_;
      if (registers_.word(kPrivilege) == 0) release_control();
    } else if (address == kPacketSize && (registers_.word(kPacketSize) & kFireTestPacket) != 0) {
      registers_.set_word(kPacketSize, registers_.word(kPacketSize) & ~kFireTestPacket);
      sender_.send_test_packet();
    } else if (address == kAcquiring && !was_acquiring) {
      frames_sent = 0;
      pulses = triggers_ = 0;
      exposed_at_ = Clock::now();
      sender_.forget_frames();
    } else if (address == kTriggerMode) {
      exposed_at_ = Clock::now();
    } else if (address == loopback::kTriggerSoftware) {
      registers_.set_word(loopback::kTriggerSoftware, 0);
      if (waits_for(kTriggerFromSoftware)) ++triggers_;
    }
    return Status::Success;
  }

  const LoopbackOptions options_;
  Registers registers_{options_};
  std::unique_ptr<MakerRegisters> maker_;
  Sender sender_{options_, registers_};
  Descriptor control_{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  Descriptor wake_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  in_port_t controller_port_ = 0;
  in_port_t asker_port_ = 0;
  int triggers_ = 0;
  Clock::time_point powered_at_ = Clock::now();
  Clock::time_point heard_at_;
  Clock::time_point exposed_at_;
  Clock::time_point sent_at_;
  std::jthread thread_;
};

LoopbackCamera::LoopbackCamera(LoopbackOptions options)
    : device_(std::make_unique<Device>(std::move(options))) {}

LoopbackCamera::~LoopbackCamera() = default;

void LoopbackCamera::set_plugged(bool plugged) {
  device_->plugged = plugged;
  if (!plugged) device_->lost_power = true;
  device_->wake();
}

void LoopbackCamera::pulse() {
  ++device_->pulses;
  device_->wake();
}

bool LoopbackCamera::output() const { return device_->output; }

std::int64_t LoopbackCamera::output_pulses() const { return device_->output_pulses; }

std::int64_t LoopbackCamera::frames_sent() const { return device_->frames_sent; }

std::int64_t LoopbackCamera::requests_received() const { return device_->requests_received; }

}  // namespace sheetlight

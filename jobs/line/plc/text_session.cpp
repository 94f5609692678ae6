#include "jobs/line/plc/text_session.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include <poll.h>
#include <sys/socket.h>

#include "jobs/line/plc/text_request.hpp"

namespace sheetlight::plc {
namespace {

std::string result_line(const PartResult& part) {
  std::string line = fmt::format("result {} {} {}", part.number, name_of(part.verdict), part.checks.size());
  for (const CheckRecord& check : part.checks)
    line += check.value ? fmt::format(" {:.4f}", *check.value) : " -";
  return part.trace.serial.empty() ? line : line + " " + part.trace.serial;
}

class TextSession {
 public:
  TextSession(Client& client, Line& line, ResultQueue& waiting)
      : client_(client), line_(line), waiting_(waiting) {}

  void run() {
    constexpr std::chrono::milliseconds kListenEvery{20};  // for a follower's own requests
    while (true) {
      if (const auto part = following_ ? following_->next(kListenEvery) : nullptr) {
        if (!send(result_line(*part))) return;
        client_.note_activity();
      }
      pollfd wait{client_.socket(), POLLIN, 0};
      if (::poll(&wait, 1, following_ ? 0 : -1) > 0 && !receive()) return;
    }
  }

 private:
  bool send(std::string line) {
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
    line += "\r\n";
    return ::send(client_.socket(), line.data(), line.size(), MSG_NOSIGNAL) == std::ssize(line);
  }

  bool receive() {
    std::array<char, kLongestRequestBytes> bytes{};
    const ssize_t count = ::recv(client_.socket(), bytes.data(), bytes.size(), 0);
    if (count <= 0) return false;
    lines_.add({bytes.data(), static_cast<std::size_t>(count)});
    try {
      while (const std::optional<std::string> line = lines_.next()) {
        // A web page can make a browser post lines of its choosing to any port.
        if (line->find(" HTTP/") != std::string::npos || !send(answer(*line))) return false;
      }
      return true;
    } catch (const InputError& error) {
      send(std::string("error ") + error.what());
      return false;
    }
  }

  std::string answer(std::string_view line) {
    try {
      const TextRequest request = parse_request(line);
      client_.note_activity();
      return obey(request);
    } catch (const Error& error) {
      return std::string("error ") + error.what();
    }
  }

  std::string obey(const TextRequest& request) {
    using enum TextRequest::Verb;
    switch (request.verb) {
      case Start: {
        line_.start();
        const LineStatus status = line_.status();
        return status.state == LineState::Fault ? "error " + status.fault : "ok";
      }
      case Stop: line_.stop(); break;
      case Status: return status_line();
      case Job:
        if (request.argument.empty()) return "ok " + line_.status().job_key();
        line_.load_named(request.argument, phrase("the PLC at {}", client_.address()));
        break;
      case Serial: line_.give_serial(request.argument); break;
      case Next: {
        const auto part = waiting_.next();
        return part ? result_line(*part) : "none";
      }
      case Follow:
        if (!following_) following_ = line_.follow();
        break;
    }
    return "ok";
  }

  [[nodiscard]] std::string status_line() const {
    const LineStatus status = line_.status();
    const PartCounts& parts = status.parts;
    return fmt::format("ok {} {} {} {} {} {} {}{}", name_of(status.state), parts.seen(), parts.passed,
                       parts.failed, parts.invalid, waiting_.waiting(), waiting_.lost(),
                       status.fault.empty() ? "" : " " + status.fault);
  }

  Client& client_;
  Line& line_;
  ResultQueue& waiting_;
  RequestLines lines_;
  std::shared_ptr<ResultQueue> following_;
};

}  // namespace

void serve_text(Client& client, Line& line, ResultQueue& waiting) {
  TextSession(client, line, waiting).run();
}

}  // namespace sheetlight::plc

#include "jobs/line/plc/text_request.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace sheetlight::plc {

// A program reads these messages, so they are never translated.
TextRequest parse_request(std::string_view line) {
  using enum TextRequest::Verb;
  constexpr std::array<std::string_view, 7> kVerbs{"start",  "stop", "status", "job",
                                                   "serial", "next", "follow"};
  line = trim(line);
  if (std::ranges::any_of(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }))
    throw InputError("a request holds no control characters");
  const std::string_view word = line.substr(0, line.find(' '));
  const auto* const known = std::ranges::find(kVerbs, to_lower(word));
  if (known == kVerbs.end())
    throw InputError("the requests are start, stop, status, job, serial, next and follow");
  TextRequest request{static_cast<TextRequest::Verb>(known - kVerbs.begin()),
                      std::string(trim(line.substr(word.size())))};
  if (request.verb == Serial && request.argument.empty())
    throw InputError("serial needs the serial after it");
  if (request.verb != Serial && request.verb != Job && !request.argument.empty())
    throw InputError(std::string(*known) + " takes nothing after it");
  return request;
}

std::optional<std::string> RequestLines::next() {
  while (true) {
    const std::size_t end = pending_.find_first_of("\r\n");
    if (std::min(end, pending_.size()) > kLongestRequestBytes)
      throw InputError("a request has at most " + std::to_string(kLongestRequestBytes) + " bytes");
    if (end == std::string::npos) return std::nullopt;
    std::string line = pending_.substr(0, end);
    pending_.erase(0, end + 1);
    if (!trim(line).empty()) return line;
  }
}

}  // namespace sheetlight::plc

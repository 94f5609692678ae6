#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

/// What a client of the text protocol sends (docs/plc.md).
namespace sheetlight::plc {

inline constexpr std::size_t kLongestRequestBytes = 256;

struct TextRequest {
  enum class Verb { Start, Stop, Status, Job, Serial, Next, Follow };

  Verb verb = Verb::Status;
  std::string argument;  ///< Without control characters.
};

/// From one line without its end. Throws InputError, whose message never repeats the client's bytes.
TextRequest parse_request(std::string_view line);

/// Cuts a stream into lines, which end in LF, CR or both. Blank lines are left out.
class RequestLines {
 public:
  void add(std::string_view bytes) { pending_ += bytes; }
  /// Nothing until a whole one has come. Throws InputError once one is too long.
  std::optional<std::string> next();

 private:
  std::string pending_;
};

}  // namespace sheetlight::plc

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace sheetlight {

struct Setting;

/// What the user can do about a failure, made by remedy() in core/base/setting.hpp.
struct Remedy {
  std::string text;
  const Setting* setting = nullptr;  ///< The one to change, or null.
};

/// A failure that the user should read. The message is one line that names the file or feature, the
/// offending value and what to do.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause) : std::runtime_error(cause), cause_size_(cause.size()) {}
  Error(const std::string& cause, const Remedy& remedy)
      : std::runtime_error(cause + "; " + remedy.text), cause_size_(cause.size()), setting_(remedy.setting) {}
  /// For a setting that is itself the cause.
  explicit Error(const Remedy& remedy) : Error(remedy.text) { setting_ = remedy.setting; }

  /// The message without its remedy.
  [[nodiscard]] std::string_view cause() const { return {what(), cause_size_}; }
  /// The setting that would mend it, or null.
  [[nodiscard]] const Setting* setting() const { return setting_; }

 private:
  std::size_t cause_size_;
  const Setting* setting_ = nullptr;
};

/// A file could not be read or written.
class FileError : public Error {
 public:
  using Error::Error;
};

/// A file's content, or a set of data, cannot be used.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A camera, stage or GPU failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Options are missing, out of range or contradictory. The commands exit with status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The user stopped long work.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled; nothing was written") {}
};

}  // namespace sheetlight

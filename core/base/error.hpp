#pragma once

#include <stdexcept>

namespace sheetlight {

/// A failure that the user should read. The message is one line that names the file or feature, the
/// offending value and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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

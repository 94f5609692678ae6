#pragma once

#include <string>

#include "jobs/line/history/history.hpp"

/// Operator mode, which a history keeps for the jobs that share it. It guards against mistakes at the screen,
/// and not against someone who can write the files. Locking and unlocking take a tenth of a second on
/// purpose, and each attempt is recorded. All throw FileError.
namespace sheetlight {

bool is_locked(const History& history);

/// Throws UsageError for an empty password, or when it is locked already.
void lock_line(History& history, const std::string& password, const std::string& by);

/// Throws InputError for the wrong password.
void unlock_line(History& history, const std::string& password, const std::string& by);

}  // namespace sheetlight

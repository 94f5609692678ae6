#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sheetlight {

/// On this descriptor a helper program writes its answer, since its libraries may print to the standard ones.
inline constexpr int kHelperAnswerDescriptor = 3;

/// Runs a program of lib/sheetlight with `request` as its standard input. Returns its answer, which is empty
/// when it failed. `waiting` is called every 20 ms meanwhile, and may throw to kill it. Throws FileError when
/// it cannot be started. Thread safe.
std::string ask_helper(std::string_view program, std::string_view request,
                       const std::function<void()>& waiting = {});

}  // namespace sheetlight

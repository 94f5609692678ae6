#pragma once

#include <string>

#include "app/cli/command.hpp"
#include "jobs/calibrate/from_pictures.hpp"

/// What the calibrate commands share.
namespace sheetlight::cli {

/// Adds the pictures and --board, both required.
void describe_pictures(Arguments& arguments, BoardPictures& pictures, const std::string& help);
/// For a command that can do without.
Option describe_board(Arguments& arguments, const std::function<void(const calibration::Board&)>& take);
calibration::Observations observe(const BoardPictures& pictures, Context& context);

void describe_output(Arguments& arguments, Path& output);

/// Writes the rig and reports, or throws the failure as an InputError that begins with `origin`.
Outcome conclude(const calibration::Result& result, const Path& origin, const Path& output, Context& context);

}  // namespace sheetlight::cli

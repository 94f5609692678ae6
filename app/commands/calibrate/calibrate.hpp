#pragma once

#include <string>

#include "app/cli/command.hpp"
#include "jobs/calibrate/from_pictures.hpp"

/// What the calibrate commands share.
namespace sheetlight::cli {

/// Adds the pictures and --board.
void describe_pictures(Arguments& arguments, BoardPictures& pictures, const std::string& help);
calibration::Observations observe(const BoardPictures& pictures, Context& context);

void describe_output(Arguments& arguments, Path& output);

/// Writes the rig and reports, or throws the failure as an InputError that begins with `origin`.
Outcome conclude(const calibration::Result& result, const Path& origin, const Path& output, Context& context);

}  // namespace sheetlight::cli

#pragma once

#include "acquisition/sources/open_source.hpp"
#include "app/cli/arguments.hpp"

namespace sheetlight::cli {

/// Declares the options that set a camera up, under the heading "Camera". `options` must outlive the parsing.
void describe_source_options(Arguments& arguments, SourceOptions& options);

}  // namespace sheetlight::cli

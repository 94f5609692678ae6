#include "app/cli/own_files.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace sheetlight::cli {

namespace {

constexpr std::array<std::string_view, 8> kOutputFlags{
    "--output", "--report", "--csv", "--record", "--results", "--rig-out", "--save-settings", "--screenshot"};
/// The clouds that a command works on, unlike those that it only compares them with.
constexpr std::array<std::string_view, 3> kWorkedClouds{"cloud", "clouds", "moving"};
/// As many as Linux follows.
constexpr int kMostLinksInARow = 40;

bool is_output(const GivenArgument& argument) { return std::ranges::count(kOutputFlags, argument.name) > 0; }

/// Where a write to `path` would go, also through a link to a file that is yet to be made. Empty when that
/// cannot be told.
Path destination_of(Path path) {
  std::error_code unknown;
  for (int i = 0; i < kMostLinksInARow && std::filesystem::is_symlink(path, unknown); ++i)
    path = path.parent_path() / std::filesystem::read_symlink(path, unknown);
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
}

/// Through links too. Devices and pipes are shared freely.
bool name_one_file(const Path& a, const Path& b) {
  std::error_code unknown;
  if (std::filesystem::exists(a, unknown))
    return std::filesystem::is_regular_file(a, unknown) && std::filesystem::equivalent(a, b, unknown);
  const Path destination = destination_of(a);
  return !destination.empty() && destination == destination_of(b);
}

/// A command may rewrite its input as what it is: a cloud as a cloud, a rig as a rig, a plan as a plan.
bool rewrites(const GivenArgument& output, const GivenArgument& input) {
  // The first release let an import turn a calibration into a rig in place.
  if (input.name == "file" && output.shape == "RIG") return true;
  if (output.name == "--save-settings") return input.name == "--settings";
  if (output.name != "--output") return false;
  if (input.shape == "RIG" || input.shape == "PLAN") return output.shape == input.shape;
  if (output.shape == "RIG" || output.shape == "PLAN")
    return input.shape != "CLOUD" && !input.name.starts_with("--") && lower_extension(input.text) == ".json";
  // The first release let a picture be replaced by what a command makes of it.
  if (output.shape == "PNG") return !input.name.starts_with("--");
  return std::ranges::count(kWorkedClouds, input.name) > 0 && output.shape != "SECTION";
}

}  // namespace

void require_own_files(const std::vector<GivenArgument>& arguments) {
  for (const GivenArgument& output : arguments) {
    if (!is_output(output)) continue;
    for (const GivenArgument& other : arguments) {
      if (&other == &output || other.shape == "TEXT" || other.shape == "NAME" || other.text.empty()) continue;
      std::error_code unknown;
      if (!is_output(other) && (rewrites(output, other) || !std::filesystem::exists(other.text, unknown)))
        continue;
      if (!name_one_file(output.text, other.text)) continue;
      throw UsageError(fmt::format("{} and {} both name {}; give each its own file", output.name, other.name,
                                   output.text));
    }
  }
}

}  // namespace sheetlight::cli

#include "jobs/prepare/open_cloud.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight {
namespace {

/// Where the "#" after a project's name stands. A file that really has such a name is not split.
std::size_t scan_mark_in(const Path& name) {
  std::error_code unreadable;
  const std::size_t at = to_lower(name.string()).rfind(std::string(kProjectExtension) + '#');
  return at == std::string::npos || std::filesystem::exists(name, unreadable) ? std::string::npos
                                                                              : at + kProjectExtension.size();
}

const Scan& scan_named(const Project& project, const std::string& file,
                       const std::optional<std::string>& wanted) {
  const std::vector<Scan>& scans = project.scans;
  if (scans.empty()) throw InputError(phrase("{} holds no scans; save it again after scanning", file));
  if (!wanted && scans.size() == 1) return scans[0];
  const auto namesakes = wanted ? std::ranges::count(scans, *wanted, &Scan::name) : 0;
  if (namesakes == 1) return *std::ranges::find(scans, *wanted, &Scan::name);
  const std::int64_t number = wanted && namesakes == 0 ? parse_integer(*wanted).value_or(0) : 0;
  if (number >= 1 && number <= std::ssize(scans)) return scans[static_cast<std::size_t>(number - 1)];

  std::string list;
  for (std::size_t i = 0; i < scans.size(); ++i)
    list += fmt::format("{}{} \"{}\"", i == 0 ? "" : ", ", i + 1, scans[i].name);
  const std::string problem = !wanted ? phrase("{} holds {} scans", file, scans.size())
                              : namesakes == 0
                                  ? phrase("{} has no scan \"{}\"", file, *wanted)
                                  : phrase("{} has {} scans called \"{}\"", file, namesakes, *wanted);
  throw UsageError(phrase("{}; choose one by its number or name, as in {}#1: {}", problem, file, list));
}

}  // namespace

Scan OpenedCloud::into_scan() && {
  return {.name = title, .cloud = std::make_shared<const PointCloud>(std::move(cloud)), .origin = origin};
}

bool names_project_scan(const Path& name) { return scan_mark_in(name) != std::string::npos; }

OpenedCloud open_cloud(const Path& name, const ReadOptions& options, const Progress& progress) {
  const std::size_t mark = scan_mark_in(name);
  const std::string file = name.string().substr(0, mark);
  if (lower_extension(file) != kProjectExtension) {
    return {load_cloud(name, options, progress), name.stem().string(),
            Json::object({{"file", std::filesystem::absolute(name).string()}})};
  }
  const Project project = read_project(file, progress);
  const Scan& scan =
      scan_named(project, file,
                 mark == std::string::npos ? std::nullopt : std::optional(name.string().substr(mark + 1)));
  return {{.cloud = *scan.cloud, .points_in_file = scan.cloud->size()}, scan.name, scan.origin};
}

}  // namespace sheetlight

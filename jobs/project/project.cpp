#include "jobs/project/project.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <type_traits>

#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kFormat = "sheetlight-project";
constexpr std::string_view kSignature = "SHEETLIGHT-PROJ\n";
constexpr std::size_t kSliceItems = std::size_t{1} << 20;

// Arrays are stored as they lie in memory.
static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(Eigen::Vector3f) == 12 && sizeof(Rgb) == 3 && sizeof(Triangle) == 12);

/// Calls `visit(name, array)` for each of a cloud's arrays, in the file's order.
template <class Cloud, class Halves, class Visit>
void for_each_array(Cloud& cloud, Halves& frames_high, const Visit& visit) {
  visit("points", cloud.points_mm);
  visit("normals", cloud.normals);
  visit("colours", cloud.colours);
  visit("intensity", cloud.intensity);
  visit("confidence", cloud.confidence);
  visit("deviation", cloud.deviation_mm);
  visit("grid", cloud.grid);
  visit("viewpoints", cloud.viewpoints_mm);
  visit("faces", cloud.faces);
  visit("frames_high", frames_high);
}

template <class Item>
void write_slice(AtomicFile& file, const Item* items, std::size_t count) {
  file.write(items, count * sizeof(Item));
}

/// With the lower half of each frame number.
void write_slice(AtomicFile& file, const GridIndex* items, std::size_t count) {
  std::vector<std::uint64_t> packed(count);
  std::transform(items, items + count, packed.begin(), [](const GridIndex& index) {
    return (index.frame & UINT32_MAX) | std::uint64_t{index.column} << 32 | std::uint64_t{index.laser} << 48;
  });
  file.write(packed.data(), count * sizeof packed[0]);
}

/// The upper halves, or none when they are all zero.
std::vector<std::uint32_t> frames_high_of(const PointCloud& cloud) {
  std::vector<std::uint32_t> halves;
  if (CloudOutline::of(cloud).last_frame <= UINT32_MAX) return halves;
  for (const GridIndex& index : cloud.grid) halves.push_back(static_cast<std::uint32_t>(index.frame >> 32));
  return halves;
}

/// Before there were facts, two of them stood among a scan's origin.
CloudFacts facts_of(const Json& scan, const Eigen::Vector3d& origin_mm) {
  if (scan.has("facts")) return facts_from_json(scan["facts"], origin_mm);
  Json known = Json::object();
  for (const char* key : {"rig_hash", "complete"}) {
    if (scan.has("origin") && scan["origin"].has(key)) known.set(key, scan["origin"][key]);
  }
  return facts_from_json(known, origin_mm);
}

class Reader {
 public:
  Reader(const Path& path, const Progress& progress)
      : name_(path.string()), progress_(progress), stream_(path, std::ios::binary) {
    std::error_code error;
    size_ = left_ = std::filesystem::file_size(path, error);
    if (error || !stream_) {
      throw FileError(phrase("{}: cannot be read ({}); check the name and its permissions", name_,
                             error ? error.message() : std::strerror(errno)));
    }
  }

  template <class Array>
  void read(Array& array, std::uint64_t count) {
    constexpr std::size_t kItemBytes = sizeof(typename Array::value_type);
    if (count > left_ / kItemBytes) fail(phrase("is cut short or damaged; open another copy of it"));
    array.resize(count);
    for (std::size_t first = 0; first < count; first += kSliceItems) {
      progress_.report(phrase("opening the project"),
                       1 - static_cast<double>(left_) / static_cast<double>(size_));
      const std::size_t bytes = std::min(kSliceItems, count - first) * kItemBytes;
      stream_.read(reinterpret_cast<char*>(array.data() + first), static_cast<std::streamsize>(bytes));
      if (!stream_)
        throw FileError(phrase("{}: reading failed part of the way through; check the disk", name_));
      left_ -= bytes;
    }
  }

  void read(std::vector<GridIndex>& grid, std::uint64_t count) {
    std::vector<std::uint64_t> packed;
    read(packed, count);
    grid.reserve(count);
    for (const std::uint64_t item : packed)
      grid.push_back(
          {item & UINT32_MAX, static_cast<std::uint16_t>(item >> 32), static_cast<std::uint8_t>(item >> 48)});
  }

  Json read_header() {
    std::string text;
    if (left_ >= kSignature.size()) read(text, kSignature.size());
    if (text != kSignature) fail(phrase("is not a Sheetlight project; choose a file that the window saved"));
    std::vector<std::uint64_t> length;
    read(length, 1);
    if (length[0] > limits::kJsonBytes) fail(phrase("is cut short or damaged; open another copy of it"));
    read(text, length[0]);
    return Json::parse(text, name_);
  }

  std::shared_ptr<const PointCloud> read_cloud(const Json& scan) {
    auto cloud = std::make_shared<PointCloud>();
    if (scan.has("origin_mm")) cloud->origin_mm = vector_from_json(scan["origin_mm"]);
    cloud->facts = facts_of(scan, cloud->origin_mm);
    const Json counts = scan["arrays"];
    std::vector<std::uint32_t> frames_high;
    for_each_array(*cloud, frames_high, [&](std::string_view name, auto& array) {
      if (!counts.has(name)) return;
      const auto count = static_cast<std::size_t>(counts[name].integer_in(0, limits::kCloudPoints));
      if (name != "points" && name != "faces" && count != cloud->size())
        counts[name].reject("the number of points");
      read(array, count);
    });
    for (std::size_t i = 0; i < std::min(frames_high.size(), cloud->grid.size()); ++i)
      cloud->grid[i].frame |= std::uint64_t{frames_high[i]} << 32;
    if (!std::ranges::all_of(cloud->points_mm,
                             [](const Eigen::Vector3f& point) { return point.allFinite(); }))
      fail(phrase("is damaged: a point has no finite position; open another copy of it"));
    const auto dangles = [&](const Triangle& face) { return std::ranges::max(face) >= cloud->size(); };
    if (std::ranges::any_of(cloud->faces, dangles))
      fail(phrase("has a face whose corner is not among its points; open another copy of it"));
    return cloud;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const { throw InputError(name_ + ": " + problem); }

  std::string name_;
  const Progress& progress_;
  std::ifstream stream_;
  std::uint64_t size_ = 0;
  std::uint64_t left_ = 0;
};

}  // namespace

void write_project(const Path& path, const Project& project, const Progress& progress) {
  Json scans = Json::array();
  std::size_t total = 0;
  int version = 1;
  for (const Scan& scan : project.scans) {
    Json counts = Json::object();
    const std::vector<std::uint32_t> frames_high = frames_high_of(*scan.cloud);
    for_each_array(*scan.cloud, frames_high, [&](std::string_view name, const auto& array) {
      if (!array.empty()) counts.set(name, array.size());
      total += array.size();
    });
    const PointCloud& cloud = *scan.cloud;
    Json entry = Json::object({{"name", scan.name},
                               {"visible", scan.visible},
                               {"origin", scan.origin},
                               {"facts", to_json(cloud.facts, cloud.origin_mm)},
                               {"arrays", counts}});
    if (!cloud.origin_mm.isZero(0)) entry.set("origin_mm", Json::array_of(cloud.origin_mm));
    if (entry.has("origin_mm") || counts.has("frames_high")) version = kProjectVersion;
    scans.push(entry);
  }
  const std::string header = Json::object({{"format", kFormat},
                                           {"version", version},
                                           {"rig", project.rig ? to_json(*project.rig) : Json()},
                                           {"plan", project.plan},
                                           {"settings", project.settings},
                                           {"scans", scans}})
                                 .dump();

  AtomicFile file(path);
  const std::uint64_t length = header.size();
  file.write(kSignature);
  file.write(&length, sizeof length);
  file.write(header);
  std::size_t written = 0;
  for (const Scan& scan : project.scans) {
    const std::vector<std::uint32_t> frames_high = frames_high_of(*scan.cloud);
    for_each_array(*scan.cloud, frames_high, [&](std::string_view /*name*/, const auto& array) {
      for (std::size_t first = 0; first < array.size(); first += kSliceItems) {
        progress.report(phrase("saving the project"),
                        static_cast<double>(written) / static_cast<double>(total));
        const std::size_t count = std::min(kSliceItems, array.size() - first);
        write_slice(file, array.data() + first, count);
        written += count;
      }
    });
  }
  file.commit();
}

Project read_project(const Path& path, const Progress& progress) {
  Reader reader(path, progress);
  const Json header = reader.read_header();
  header.require_format(kFormat, kProjectVersion);

  Project project;
  if (header.has("rig")) project.rig = rig_from_json(header["rig"]);
  if (header.has("plan")) project.plan = header["plan"];
  if (header.has("settings")) project.settings = header["settings"];
  for (const Json& scan : header["scans"].items()) {
    project.scans.push_back({.name = scan["name"].text(),
                             .cloud = reader.read_cloud(scan),
                             .visible = scan["visible"].boolean(),
                             .origin = scan.has("origin") ? scan["origin"] : Json()});
  }
  return project;
}

}  // namespace sheetlight

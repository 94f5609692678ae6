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
#include "core/geometry/rig_file.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kFormat = "sheetlight-project";
constexpr std::string_view kSignature = "SHEETLIGHT-PROJ\n";
constexpr std::size_t kSliceItems = std::size_t{1} << 20;

// Arrays are stored as they lie in memory.
static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(Eigen::Vector3f) == 12 && sizeof(Rgb) == 3 && sizeof(GridIndex) == 8 &&
              sizeof(Triangle) == 12);

/// Calls `visit(name, array)` for each of a cloud's arrays, in the file's order.
template <class Cloud, class Visit>
void for_each_array(Cloud& cloud, const Visit& visit) {
  visit("points", cloud.points_mm);
  visit("normals", cloud.normals);
  visit("colours", cloud.colours);
  visit("intensity", cloud.intensity);
  visit("confidence", cloud.confidence);
  visit("deviation", cloud.deviation_mm);
  visit("grid", cloud.grid);
  visit("viewpoints", cloud.viewpoints_mm);
  visit("faces", cloud.faces);
}

template <class Item>
void write_slice(AtomicFile& file, const Item* items, std::size_t count) {
  file.write(items, count * sizeof(Item));
}

/// Its padding byte would carry whatever was in memory into the file.
void write_slice(AtomicFile& file, const GridIndex* items, std::size_t count) {
  std::vector<std::uint64_t> packed(count);
  std::transform(items, items + count, packed.begin(), [](const GridIndex& index) {
    return index.frame | std::uint64_t{index.column} << 32 | std::uint64_t{index.laser} << 48;
  });
  file.write(packed.data(), count * sizeof(GridIndex));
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

  std::shared_ptr<const PointCloud> read_cloud(const Json& counts) {
    auto cloud = std::make_shared<PointCloud>();
    for_each_array(*cloud, [&](std::string_view name, auto& array) {
      if (!counts.has(name)) return;
      const auto count = static_cast<std::size_t>(counts[name].integer_in(0, limits::kCloudPoints));
      if (name != "points" && name != "faces" && count != cloud->size())
        counts[name].reject("the number of points");
      read(array, count);
    });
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
  for (const Scan& scan : project.scans) {
    Json counts = Json::object();
    for_each_array(*scan.cloud, [&](std::string_view name, const auto& array) {
      if (!array.empty()) counts.set(name, array.size());
      total += array.size();
    });
    scans.push(Json::object(
        {{"name", scan.name}, {"visible", scan.visible}, {"origin", scan.origin}, {"arrays", counts}}));
  }
  const std::string header = Json::object({{"format", kFormat},
                                           {"version", kProjectVersion},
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
    for_each_array(*scan.cloud, [&](std::string_view /*name*/, const auto& array) {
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
                             .cloud = reader.read_cloud(scan["arrays"]),
                             .visible = scan["visible"].boolean(),
                             .origin = scan.has("origin") ? scan["origin"] : Json()});
  }
  return project;
}

}  // namespace sheetlight

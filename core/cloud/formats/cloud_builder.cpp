#include "core/cloud/formats/cloud_builder.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include <fmt/core.h>
#include <sys/mman.h>

#include "core/base/limits.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/formats/markers.hpp"
#include "core/cloud/formats/polygon.hpp"
#include "core/cloud/local_origin.hpp"

namespace sheetlight::formats {
namespace {

/// Faulting in small pages would take longer than reading the file.
template <class Item>
void resize_in_huge_pages(std::vector<Item>& items, std::size_t count) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  items.reserve(count);
  void* start = items.data();
  std::size_t bytes = count * sizeof(Item);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    ::madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  items.resize(count);
}

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string shown(text.substr(0, kLongest));
  for (char& c : shown) c = c == '\t' ? ' ' : c >= ' ' && c <= '~' ? c : '?';
  return fmt::format("\"{}{}\"", shown, text.size() > kLongest ? "..." : "");
}

void CloudBuilder::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", name_, problem));
}

void CloudBuilder::fail(std::string_view problem, const Remedy& remedy) const {
  throw InputError(fmt::format("{}: {}", name_, problem), remedy);
}

void CloudBuilder::warn(std::string_view remark) {
  loaded_.warnings.push_back(fmt::format("{}: {}", name_, remark));
}

void CloudBuilder::report(std::size_t done, std::size_t all) const {
  progress_.report(phrase("Reading"), all == 0 ? 1 : static_cast<double>(done) / static_cast<double>(all));
}

void CloudBuilder::comment(std::string_view text) {
  if (is_fact_comment(trim(text))) comments_.emplace_back(trim(text));
}

/// Whether the file holds a triple with more digits than floats have.
bool CloudBuilder::is_wide(Field first) const {
  return std::ranges::any_of(
      std::span(file_types_).subspan(static_cast<std::size_t>(first), 3),
      [](const auto& type) { return type >= Scalar::Int32 && type != Scalar::Float32; });
}

template <class Action>
void CloudBuilder::for_each_attribute(const Action& action) {
  PointCloud& cloud = loaded_.cloud;
  const auto has = [&](Field field) { return file_types_[static_cast<int>(field)].has_value(); };
  action(cloud.points_mm);
  if (is_wide(Field::X)) action(wide_points_);
  if (is_wide(Field::ViewpointX)) action(wide_viewpoints_);
  if (has(Field::NormalX)) action(cloud.normals);
  if (has(Field::Red)) action(cloud.colours);
  if (has(Field::Red) && file_types_[static_cast<int>(Field::Red)] != Scalar::UInt8) action(wide_colours_);
  if (has(Field::Intensity)) action(cloud.intensity);
  if (has(Field::Confidence)) action(cloud.confidence);
  if (has(Field::Deviation)) action(cloud.deviation_mm);
  if (has(Field::Frame)) action(cloud.grid);
  if (has(Field::ViewpointX)) action(cloud.viewpoints_mm);
}

void CloudBuilder::allocate(std::span<FileColumn> columns, std::size_t count) {
  if (count > static_cast<std::size_t>(limits::kCloudPoints)) {
    fail(phrase("it has {} points, beyond the limit of {}; split it", count, limits::kCloudPoints));
  }
  const auto type_of = [&](Field field) -> auto& { return file_types_[static_cast<int>(field)]; };
  for (FileColumn& column : columns) {
    if (column.field && type_of(*column.field)) column.field.reset();
    if (column.field) type_of(*column.field) = column.type;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (type_of(Field::X + axis)) continue;
    fail(phrase("its points have no {}; export them with x, y and z", name_of(Field::X + axis)));
  }
  for (const Field first : {Field::NormalX, Field::Red, Field::Frame, Field::ViewpointX}) {
    const bool whole = type_of(first) && type_of(first + 1) && (first == Field::Frame || type_of(first + 2));
    for (int i = 0; i < 3 && !whole; ++i) type_of(first + i).reset();
  }
  for (FileColumn& column : columns) {
    if (column.field && !type_of(*column.field)) column.field.reset();
  }

  for_each_attribute([&](auto& items) { resize_in_huge_pages(items, count); });
  for (int i = 0; i < kFieldCount; ++i) targets_[i] = column_of(loaded_.cloud, Field::X + i);
  const auto divert = [&](Field first, auto& triples, Scalar type) {
    for (int i = 0; i < 3 && !triples.empty(); ++i)
      targets_[static_cast<int>(first + i)] = {reinterpret_cast<char*>(&triples[0][i]), sizeof triples[0],
                                               type};
  };
  divert(Field::X, wide_points_, Scalar::Float64);
  divert(Field::ViewpointX, wide_viewpoints_, Scalar::Float64);
  divert(Field::Red, wide_colours_, Scalar::Float32);
  // The usual frame number is copied as it is, into the lower half.
  if (type_of(Field::Frame) == Scalar::UInt32) targets_[static_cast<int>(Field::Frame)].type = Scalar::UInt32;
}

void CloudBuilder::truncate(std::size_t count) {
  for_each_attribute([&](auto& items) { items.resize(count); });
}

void CloudBuilder::copy(std::span<const FileColumn> columns, std::span<const Source> sources,
                        bool swap_bytes) {
  constexpr std::size_t kRowsInCache = 512;
  const std::size_t count = loaded_.cloud.size();
  parallel_ranges(count, 1 << 18, [&](std::size_t begin, std::size_t end) {
    report(begin, count);
    for (std::size_t row = begin; row < end; row += kRowsInCache) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (!columns[i].field) continue;
        copy_values(sources[i].from_row(row), target(*columns[i].field).from_row(row),
                    std::min(kRowsInCache, end - row), swap_bytes);
      }
    }
  });
}

void CloudBuilder::add_polygon(std::span<const std::int64_t> corners) {
  for (const std::int64_t corner : corners) {
    if (corner >= 0 && corner < limits::kCloudPoints) continue;
    fail(phrase("a face uses point {}, which cannot exist; export the mesh again", corner));
  }
  const auto narrow = [&](std::size_t i) { return static_cast<std::uint32_t>(corners[i]); };
  if (corners.size() == 3) loaded_.cloud.faces.push_back({narrow(0), narrow(1), narrow(2)});
  if (corners.size() <= 3) return;
  polygons_.push_back(static_cast<std::uint32_t>(corners.size()));
  for (std::size_t i = 0; i < corners.size(); ++i) polygons_.push_back(narrow(i));
}

void CloudBuilder::finish_markers() {
  const auto clear = [this](auto& points) {
    // A mesh's corners and our own scans are true wherever they lie.
    ReadOptions options = options_;
    options.usual_markers &= comments_.empty() && loaded_.cloud.faces.empty() && polygons_.empty();
    const MarkersFound found = clear_markers(points, options);
    marked_ = found.points;
    loaded_.points_in_file -= marked_;  // a marker stands for no point, as an empty cell does
    for (const std::string& remark : found.remarks) warn(remark);
  };
  wide_points_.empty() ? clear(loaded_.cloud.points_mm) : clear(wide_points_);
}

void CloudBuilder::finish_units() {
  if (options_.z_scale) mm_per_unit_.z() = *options_.z_scale;
  if (mm_per_unit_.isOnes(0)) return;
  for (Eigen::Vector3d& point : wide_points_) point.array() *= mm_per_unit_.array();
  for (Eigen::Vector3f& point : loaded_.cloud.points_mm) point.array() *= mm_per_unit_.array().cast<float>();
  if (!options_.z_scale) return;
  // These were of the heights as they stood in the file.
  loaded_.cloud.normals.clear();
  comments_.clear();
}

void CloudBuilder::finish_places() {
  PointCloud& cloud = loaded_.cloud;
  cloud.origin_mm = origin_near(middle_of(wide_points_));
  const auto narrow = [&](const std::vector<Eigen::Vector3d>& wide, std::vector<Eigen::Vector3f>& places) {
    for (std::size_t i = 0; i < wide.size(); ++i) places[i] = (wide[i] - cloud.origin_mm).cast<float>();
  };
  if (wide_viewpoints_.empty() && !cloud.origin_mm.isZero(0)) {
    for (const Eigen::Vector3f& place : cloud.viewpoints_mm)
      wide_viewpoints_.emplace_back(place.cast<double>());
  }
  constexpr std::size_t kMostExactPoints = 100'000;
  if (!wide_points_.empty() && wide_points_.size() <= kMostExactPoints)
    loaded_.exact_points_mm = std::make_shared<const std::vector<Eigen::Vector3d>>(wide_points_);
  narrow(wide_points_, cloud.points_mm);
  narrow(wide_viewpoints_, cloud.viewpoints_mm);
}

void CloudBuilder::finish_facts() {
  try {
    loaded_.cloud.facts = facts_from_comments(comments_, loaded_.cloud.origin_mm);
  } catch (const InputError& error) {
    warn(phrase("what its header says of the scan is damaged, and was left out ({})", error.what()));
  }
}

void CloudBuilder::finish_colours() {
  float highest = 0;
  for (const Eigen::Vector3f& colour : wide_colours_) highest = std::max(highest, colour.maxCoeff());
  const bool fractions = file_types_[static_cast<int>(Field::Red)] >= Scalar::Float32 && highest <= 1;
  const float scale = fractions ? 255.F : highest <= 255 ? 1.F : 255.F / 65535;
  const auto level = [&](float value) {
    return static_cast<std::uint8_t>(value > 0 ? std::lround(std::min(value * scale, 255.F)) : 0);
  };
  for (std::size_t i = 0; i < wide_colours_.size(); ++i) {
    const Eigen::Vector3f& colour = wide_colours_[i];
    loaded_.cloud.colours[i] = {level(colour.x()), level(colour.y()), level(colour.z())};
  }
}

void CloudBuilder::finish_faces() {
  PointCloud& cloud = loaded_.cloud;
  const auto check = [&](std::span<const std::uint32_t> corners) {
    const std::uint32_t highest = *std::max_element(corners.begin(), corners.end());
    if (highest < cloud.size()) return;
    fail(phrase("a face uses point {} (counting from 0), but there are only {}; export the mesh again",
                highest, cloud.size()));
  };
  for (const Triangle& face : cloud.faces) check(face);
  for (std::size_t at = 0; at < polygons_.size(); at += polygons_[at] + 1) {
    const auto corners = std::span(polygons_).subspan(at + 1, polygons_[at]);
    check(corners);
    split_polygon(cloud.points_mm, corners, cloud.faces);
  }
}

void CloudBuilder::finish_points() {
  PointCloud& cloud = loaded_.cloud;
  std::atomic<bool> unusual = false;
  parallel_ranges(cloud.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (!(cloud.points_mm[i].array().abs() < kFineReachMm).all()) unusual = true;
      if (!cloud.normals.empty() && !cloud.normals[i].allFinite()) cloud.normals[i].setZero();
    }
  });
  if (!unusual) return;

  std::vector<std::uint8_t> finite(cloud.size());
  for (std::size_t i = 0; i < cloud.size(); ++i) finite[i] = cloud.points_mm[i].allFinite() ? 1 : 0;
  keep_only(cloud, finite);
  if (const std::size_t lacking = finite.size() - cloud.size() - marked_; lacking > 0) {
    warn(phrase("{} of its {} points have no finite position and were left out", lacking, finite.size()));
  }
  float farthest_mm = 0;
  for (const auto& point : cloud.points_mm) farthest_mm = std::max(farthest_mm, point.cwiseAbs().maxCoeff());
  if (farthest_mm < kFineReachMm) return;
  warn(is_wide(Field::X)
           ? *long_cloud_warning(farthest_mm)
           : phrase("coordinates reach {:g} mm, where they are kept only to {:.2g} mm; export the part "
                    "nearer to the origin, or in double precision",
                    farthest_mm, float_step_mm(farthest_mm)));
}

LoadedCloud CloudBuilder::finish() {
  loaded_.points_in_file = loaded_.cloud.size();
  if (file_types_[static_cast<int>(Field::Confidence)] == Scalar::UInt8) {
    for (float& confidence : loaded_.cloud.confidence) confidence /= 255;
  }
  finish_markers();
  finish_units();
  finish_places();
  finish_facts();
  if (heights_) loaded_.cloud.facts.up = Eigen::Vector3d::UnitZ();
  finish_colours();
  finish_faces();
  finish_points();
  report(1, 1);
  return std::move(loaded_);
}

}  // namespace sheetlight::formats

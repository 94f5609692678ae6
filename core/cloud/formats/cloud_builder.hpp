#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cloud/cloud_file.hpp"
#include "core/cloud/formats/fields.hpp"

namespace sheetlight::formats {

/// A column of a file, with no field when it means nothing here.
struct FileColumn {
  std::optional<Field> field;
  Scalar type = Scalar::Float32;
};

/// Collects what a reader finds, and does what all readers have in common.
class CloudBuilder {
 public:
  CloudBuilder(const Path& name, const ReadOptions& options, const Progress& progress)
      : name_(name.string()), options_(options), progress_(progress) {}

  [[nodiscard]] const ReadOptions& options() const { return options_; }

  /// Throws InputError("NAME: `problem`").
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail(std::string_view problem, const Remedy& remedy) const;
  void warn(std::string_view remark);
  void report(std::size_t done, std::size_t all) const;

  /// Takes the text of a comment, which may state one of the cloud's facts.
  void comment(std::string_view text);

  /// Makes room for `count` points, which the caller has checked against the file's size. Columns that
  /// repeat a field, or are only part of a triple, lose their field. Fails without x, y and z.
  void allocate(std::span<FileColumn> columns, std::size_t count);
  /// For a reader that made room for more points than it found.
  void truncate(std::size_t count);

  /// Only for fields that kept their column in allocate().
  [[nodiscard]] const Target& target(Field field) const { return targets_[static_cast<int>(field)]; }
  void set(Field field, std::size_t point, double value) {
    store(target(field).from_row(point).data, target(field).type, value);
  }
  /// Copies all the points from binary columns, `sources[i]` being where `columns[i]` lies.
  void copy(std::span<const FileColumn> columns, std::span<const Source> sources, bool swap_bytes);

  /// The mm for each unit of x, y and z. Only for coordinates that were allocated as doubles.
  void set_units(const Eigen::Vector3d& mm_per_unit) { mm_per_unit_ = mm_per_unit; }
  /// The points are heights that were seen from +z.
  void take_as_heights() { heights_ = true; }

  /// Corners count from 0, and may name points that come later.
  void add_polygon(std::span<const std::int64_t> corners);

  /// Chooses the origin, checks the faces, splits polygons, brings colours to 8 bits and leaves out points
  /// that are not finite, or marked as not measured.
  LoadedCloud finish();

 private:
  template <class Action>
  void for_each_attribute(const Action& action);
  [[nodiscard]] bool is_wide(Field first) const;
  void finish_markers();
  void finish_units();
  void finish_places();
  void finish_facts();
  void finish_colours();
  void finish_faces();
  void finish_points();

  std::string name_;
  const ReadOptions& options_;
  const Progress& progress_;
  Eigen::Vector3d mm_per_unit_ = Eigen::Vector3d::Ones();
  bool heights_ = false;
  std::size_t marked_ = 0;
  LoadedCloud loaded_;
  std::array<Target, kFieldCount> targets_{};
  std::array<std::optional<Scalar>, kFieldCount> file_types_{};
  std::vector<Eigen::Vector3d> wide_points_;  // until the origin is known
  std::vector<Eigen::Vector3d> wide_viewpoints_;
  std::vector<std::string> comments_;
  std::vector<Eigen::Vector3f> wide_colours_;  // until their range is known
  std::vector<std::uint32_t> polygons_;        // each as its number of corners, then the corners
};

/// `text` shortened and made printable for a message.
std::string excerpt(std::string_view text);

}  // namespace sheetlight::formats

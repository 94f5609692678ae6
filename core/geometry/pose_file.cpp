#include "core/geometry/pose_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.hpp"
#include "core/geometry/rig.hpp"

namespace sheetlight {
namespace {

constexpr double kMmPerMetre = 1000;
/// Of a quaternion's or a matrix column's length. Files round to three digits at worst.
constexpr double kRoundingError = 0.01;

struct PoseRow {
  int line = 0;
  std::vector<double> numbers;
};

struct PoseRows {
  std::vector<std::string> heading;
  std::vector<PoseRow> rows;
};

/// In lower case. A spreadsheet's error is no comment, since a row that was passed over would shift all the
/// poses after it.
std::string without_comment(std::string_view line) {
  const std::string plain = to_lower(line);
  const std::size_t mark = std::min(plain.find('#'), plain.size());
  const auto begins = [&](const char* error) {
    return std::string_view(plain).substr(mark).starts_with(error);
  };
  constexpr std::array kErrors{"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!"};
  return std::ranges::any_of(kErrors, begins) ? plain : plain.substr(0, mark);
}

/// A spreadsheet may write a negative number so.
bool brackets_one_number(std::string_view line) {
  const std::size_t open = line.find('(');
  const std::size_t close = line.find(')', open);
  return close != std::string_view::npos && parse_number(line.substr(open + 1, close - open - 1));
}

bool is_time_heading(const std::string& name) {
  return name == "time" || name == "t" || name == "time_s" || name == "timestamp";
}

/// In ABB's order.
constexpr std::array kPoseHeadings{"x", "y", "z", "qw", "qx", "qy", "qz"};

/// The words and numbers of a line, without the brackets of `p[...]`, `[[...],[...]]` and `{X 1, ...}`.
std::vector<std::string> pose_cells(std::string_view line) {
  std::string plain = without_comment(line);
  const bool decimal_comma = trim(plain).find(';') < trim(plain).size() - 1 && !trim(plain).empty();
  for (char& c : plain) {
    if (c == ',' && decimal_comma) c = '.';
    if (std::string_view(",;\t\r[](){}\"=:").find(c) != std::string_view::npos) c = ' ';
  }
  std::vector<std::string> cells;
  for (const std::string_view cell : split(plain, ' ')) {
    if (!cell.empty()) cells.emplace_back(cell);
  }
  if (line.find('{') == std::string_view::npos) return cells;
  // KUKA's positions name their type, and end with the arm's posture and any external axes.
  std::erase_if(cells,
                [](const std::string& cell) { return cell == "e6pos" || cell == "pos" || cell == "frame"; });
  cells.erase(
      std::ranges::find_if(cells, [](const std::string& cell) { return cell == "s" || cell == "e1"; }),
      cells.end());
  return cells;
}

PoseRows pose_rows(std::string_view text, const std::string& origin) {
  PoseRows table;
  int line = 0;
  for (const std::string_view words : split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n')) {
    PoseRow row{++line, {}};
    if (brackets_one_number(without_comment(words)))
      throw InputError(phrase("{}: line {} has a number in brackets; write it with its sign", origin, line));
    std::vector<std::string> cells = pose_cells(words);
    const auto is_number = [](const std::string& cell) { return parse_number(cell).has_value(); };
    if (table.rows.empty() && !cells.empty() && std::ranges::none_of(cells, is_number)) {
      std::erase_if(cells,
                    [](const std::string& cell) { return cell == "mm" || cell == "deg" || cell == "s"; });
      table.heading = std::move(cells);
      continue;
    }
    // Under a heading that names the whole pose, the other columns may hold anything.
    const auto heads = [&](const char* name) { return std::ranges::count(table.heading, name) > 0; };
    if (cells.size() == table.heading.size() && std::ranges::all_of(kPoseHeadings, heads)) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!is_time_heading(table.heading[i]) && std::ranges::count(kPoseHeadings, table.heading[i]) == 0)
          cells[i] = "0";
      }
    }
    for (const std::string& cell : cells) {
      if (const std::optional<double> number = parse_number(cell)) {
        row.numbers.push_back(*number);
      } else if (cell.size() > 1) {  // a single letter labels the number after it
        throw InputError(
            phrase("{}: line {} has \"{}\", which is not a number; mend it", origin, line, cell));
      }
    }
    if (!row.numbers.empty()) table.rows.push_back(std::move(row));
  }
  if (table.rows.empty()) throw InputError(phrase("{} holds no poses; check the path", origin));
  return table;
}

Eigen::Matrix3d about_fixed_axes(double x_deg, double y_deg, double z_deg) {
  return (Eigen::AngleAxisd(to_radians(z_deg), Eigen::Vector3d::UnitZ()) *
          Eigen::AngleAxisd(to_radians(y_deg), Eigen::Vector3d::UnitY()) *
          Eigen::AngleAxisd(to_radians(x_deg), Eigen::Vector3d::UnitX()))
      .toRotationMatrix();
}

/// Nothing when the numbers are too few, too many, or no rotation. `angle_deg` is what one of the row's
/// angles is worth.
std::optional<Eigen::Isometry3d> pose_in(const std::vector<double>& n, PoseFormat format, double angle_deg) {
  const bool quaternion = format == PoseFormat::Abb || format == PoseFormat::Tum;
  constexpr std::size_t kRobtargetNumbers = 17;  // ABB's, with the arm's posture and six external axes
  const bool fits = format == PoseFormat::Matrix
                        ? n.size() == 12 || n.size() == 16
                        : n.size() == (quaternion ? 7U : 6U) ||
                              (format == PoseFormat::Abb && n.size() == kRobtargetNumbers);
  if (!fits) return std::nullopt;
  Eigen::Isometry3d pose(Eigen::Translation3d(n[0], n[1], n[2]));
  if (format == PoseFormat::Ur || format == PoseFormat::Tum) pose.translation() *= kMmPerMetre;
  if (quaternion) {
    const Eigen::Quaterniond turn = format == PoseFormat::Abb ? Eigen::Quaterniond(n[3], n[4], n[5], n[6])
                                                              : Eigen::Quaterniond(n[6], n[3], n[4], n[5]);
    if (std::abs(turn.norm() - 1) > kRoundingError) return std::nullopt;
    pose.linear() = turn.normalized().toRotationMatrix();
  } else if (format == PoseFormat::Ur) {
    const Eigen::Vector3d turn(n[3], n[4], n[5]);
    pose.linear() = Eigen::AngleAxisd(turn.norm(), turn.normalized()).toRotationMatrix();
  } else if (format == PoseFormat::Matrix) {
    pose.affine() = Eigen::Matrix<double, 3, 4, Eigen::RowMajor>(n.data());
    const bool by_rows = n.size() == 12 || (n[12] == 0 && n[13] == 0 && n[14] == 0);
    if (!by_rows || !pose.linear().isUnitary(kRoundingError) || pose.linear().determinant() < 0)
      return std::nullopt;
    pose.linear() = Eigen::Quaterniond(pose.linear()).normalized().toRotationMatrix();
  } else {
    const std::size_t x = format == PoseFormat::Kuka ? 5 : 3;
    pose.linear() = about_fixed_axes(n[x] * angle_deg, n[4] * angle_deg, n[8 - x] * angle_deg);
  }
  return pose;
}

/// As far as the rows are poses in this format.
std::vector<Eigen::Isometry3d> poses_in(const std::vector<PoseRow>& rows, PoseFormat format,
                                        double angle_deg = 1) {
  std::vector<Eigen::Isometry3d> poses;
  for (const PoseRow& row : rows) {
    const std::optional<Eigen::Isometry3d> pose = pose_in(row.numbers, format, angle_deg);
    if (!pose) break;
    poses.push_back(*pose);
  }
  return poses;
}

/// A matrix may stand on four lines.
void join_matrix_lines(std::vector<PoseRow>& rows) {
  if (std::ranges::any_of(rows, [](const PoseRow& row) { return row.numbers.size() != 4; })) return;
  std::vector<PoseRow> joined;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i % 4 == 0) joined.push_back({rows[i].line, {}});
    joined.back().numbers.insert(joined.back().numbers.end(), rows[i].numbers.begin(), rows[i].numbers.end());
  }
  rows = std::move(joined);
}

/// Takes the time's column out of the table.
std::vector<double> take_times(PoseRows& table, std::optional<PoseFormat> format, const std::string& origin) {
  const auto named = std::ranges::find_if(table.heading, is_time_heading);
  if (named == table.heading.end() && format != PoseFormat::Tum) return {};
  const std::ptrdiff_t column = named == table.heading.end() ? 0 : named - table.heading.begin();
  if (named != table.heading.end()) table.heading.erase(named);
  std::vector<double> times_s;
  for (PoseRow& row : table.rows) {
    if (column >= std::ssize(row.numbers) || (!times_s.empty() && row.numbers[column] <= times_s.back())) {
      throw InputError(
          phrase("{}: line {} has no time later than the line before; mend it", origin, row.line));
    }
    times_s.push_back(row.numbers[column]);
    row.numbers.erase(row.numbers.begin() + column);
  }
  return times_s;
}

/// Puts the columns in ABB's order when the heading names them all.
bool order_by_heading(PoseRows& table, const std::string& origin) {
  std::vector<std::size_t> columns;
  for (const char* name : kPoseHeadings) {
    const auto found = std::ranges::find(table.heading, name);
    if (found == table.heading.end()) return false;
    columns.push_back(found - table.heading.begin());
  }
  for (PoseRow& row : table.rows) {
    if (row.numbers.size() != table.heading.size())
      throw InputError(phrase("{}: line {} has not a number for each column; mend it", origin, row.line));
    std::vector<double> ordered(columns.size());
    std::ranges::transform(columns, ordered.begin(), [&](std::size_t column) { return row.numbers[column]; });
    row.numbers = std::move(ordered);
  }
  return true;
}

SetTo format_choice(PoseFormat format) {
  return {setting::kPoseFormat, setting::kPoseFormats[static_cast<std::size_t>(format)].word};
}

std::vector<OtherReading> other_readings(const std::vector<PoseRow>& rows, PoseFormat given) {
  std::vector<OtherReading> readings;
  const auto add = [&](PoseFormat format, double angle_deg, std::string advice) {
    std::vector<Eigen::Isometry3d> poses = poses_in(rows, format, angle_deg);
    if (poses.size() == rows.size()) readings.push_back({std::move(advice), std::move(poses)});
  };
  for (const PoseFormat format : {PoseFormat::XyzRpy, PoseFormat::Kuka, PoseFormat::Ur}) {
    if (format != given) add(format, 1, phrase("they fit with {}", format_choice(format)));
    if (format != PoseFormat::Ur) {
      add(format, to_degrees(1),
          phrase("their angles are in radians; write them in degrees, and give {}", format_choice(format)));
    }
  }
  add(given == PoseFormat::Abb ? PoseFormat::Tum : PoseFormat::Abb, 1,
      phrase(
          "the quaternions' w stands at the other end; head the table with its true columns, such as x,y,z,qx,qy,qz,qw"));
  return readings;
}

}  // namespace

PoseFile parse_poses(std::string_view text, const std::string& origin, std::optional<PoseFormat> format) {
  PoseRows table = pose_rows(text, origin);
  if (format == PoseFormat::Matrix) join_matrix_lines(table.rows);
  PoseFile file{.times_s = take_times(table, format, origin)};
  // A TUM file is in metres even when it has a heading.
  if (format != PoseFormat::Tum && order_by_heading(table, origin)) format = PoseFormat::Abb;
  if (!format) {
    throw UsageError(phrase("{} does not say how its poses are written", origin),
                     remedy("give {}, or head it x,y,z,qx,qy,qz,qw", setting::kPoseFormat));
  }
  file.base_from_flange = poses_in(table.rows, *format);
  if (file.base_from_flange.size() < table.rows.size()) {
    const PoseRow& row = table.rows[file.base_from_flange.size()];
    throw InputError(phrase("{}: the {} numbers of line {} are not a position and a rotation", origin,
                            row.numbers.size(), row.line),
                     remedy("mend the line, or check {}", setting::kPoseFormat));
  }
  file.other_readings = other_readings(table.rows, *format);
  return file;
}

PoseFile read_poses(const Path& path, std::optional<PoseFormat> format) {
  return parse_poses(read_text_file(path), path.string(), format);
}

}  // namespace sheetlight

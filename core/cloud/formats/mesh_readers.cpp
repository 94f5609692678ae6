#include <bit>
#include <cstring>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/cloud/cad_model.hpp"
#include "core/cloud/formats/formats.hpp"
#include "core/cloud/formats/text_cursor.hpp"

namespace sheetlight::formats {
namespace {

constexpr std::size_t kStlHeaderBytes = 84;
constexpr std::size_t kStlFaceBytes = 50;

using Vectors = std::vector<Eigen::Vector3f>;

/// Hands over the points, and the normals and colours where there is one for each point.
template <class Point>
void store_points(const std::vector<Point>& points, const Vectors& normals, const Vectors& colours,
                  CloudBuilder& builder) {
  std::vector<FileColumn> columns;
  std::vector<Source> sources;
  const auto add = [&]<class Vector>(Field first, const std::vector<Vector>& vectors) {
    const Scalar type = std::is_same_v<Vector, Eigen::Vector3d> ? Scalar::Float64 : Scalar::Float32;
    for (int axis = 0; axis < 3 && vectors.size() == points.size(); ++axis) {
      columns.push_back({first + axis, type});
      if (points.empty()) continue;
      sources.push_back({reinterpret_cast<const char*>(vectors.front().data() + axis), sizeof(Vector), type});
    }
  };
  add(Field::X, points);
  add(Field::NormalX, normals);
  add(Field::Red, colours);
  builder.allocate(columns, points.size());
  builder.copy(columns, sources, false);
}

template <class Number = float>
Eigen::Vector3<Number> take_vector(std::string_view& line, const LineCursor& lines,
                                   const CloudBuilder& builder) {
  Eigen::Vector3<Number> vector;
  for (Number& coordinate : vector) {
    const std::string_view word = take_word(line);
    const auto value = exported_number(word);
    if (!value) {
      builder.fail(
          phrase("line {} has {} where a number belongs; {}", lines.number(), excerpt(word), again()));
    }
    coordinate = static_cast<Number>(*value);
  }
  return vector;
}

/// Gives corners at the same place the same number, since STL repeats them for each face.
class Welder {
 public:
  std::int64_t number_of(Eigen::Vector3f point) {
    point.array() += 0.F;  // turns -0 into +0
    if (2 * points.size() >= slots_.size()) {
      slots_.assign(2 * slots_.size(), kFree);
      for (std::size_t i = 0; i < points.size(); ++i) slot_of(points[i]) = static_cast<std::uint32_t>(i);
    }
    std::uint32_t& slot = slot_of(point);
    if (slot == kFree) {
      slot = static_cast<std::uint32_t>(points.size());
      points.push_back(point);
    }
    return slot;
  }

  Vectors points;

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;

  static std::array<std::uint32_t, 3> bits_of(const Eigen::Vector3f& point) {
    return std::bit_cast<std::array<std::uint32_t, 3>>(std::array{point.x(), point.y(), point.z()});
  }

  std::uint32_t& slot_of(const Eigen::Vector3f& point) {
    const auto bits = bits_of(point);
    std::uint64_t hash = 0;
    for (const std::uint32_t word : bits) hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 26);
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at] != kFree && bits_of(points[slots_[at]]) != bits) at = (at + 1) & mask;
    return slots_[at];
  }

  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64, kFree);
};

void read_text_stl(std::string_view text, Welder& welder, CloudBuilder& builder) {
  std::vector<std::int64_t> corners;
  bool ended = false;
  for (LineCursor lines(text); !lines.done();) {
    std::string_view line = lines.next();
    if (lines.number() % 65536 == 0) builder.report(lines.offset(), lines.size());
    for (std::string word = to_lower(take_word(line)); !word.empty(); word = to_lower(take_word(line))) {
      ended = word == "endsolid";
      if (ended || word == "solid") break;  // a name follows
      if (word == "vertex") corners.push_back(welder.number_of(take_vector(line, lines, builder)));
      if (word != "endloop") continue;
      if (corners.size() < 3) {
        builder.fail(phrase("the facet that ends in line {} has only {} corners; {}", lines.number(),
                            corners.size(), again()));
      }
      builder.add_polygon(corners);
      corners.clear();
    }
  }
  if (!ended) builder.fail(phrase("it does not end in \"endsolid\", so it is cut short; {}", again()));
}

void read_binary_stl(std::string_view bytes, std::size_t count, Welder& welder, CloudBuilder& builder) {
  for (std::size_t face = 0; face < count; ++face) {
    if (face % 65536 == 0) builder.report(face, count);
    std::array<float, 12> values{};  // the normal, then the corners
    std::memcpy(values.data(), &bytes[kStlHeaderBytes + face * kStlFaceBytes], sizeof values);
    const auto corner = [&](std::size_t i) { return welder.number_of(Eigen::Vector3f(&values[3 * i])); };
    builder.add_polygon(std::array{corner(1), corner(2), corner(3)});
  }
}

class ObjReader {
 public:
  ObjReader(std::string_view text, CloudBuilder& builder) : lines_(text), builder_(builder) {}

  void read() {
    while (!lines_.done()) {
      std::string_view line = next_statement();
      if (lines_.number() % 65536 == 0) builder_.report(lines_.offset(), lines_.size());
      const std::string_view keyword = take_word(line);
      if (keyword == "v") {
        points_.push_back(take_vector<double>(line, lines_, builder_));
        if (!line.empty() && words_of(line).size() >= 3)
          colours_.push_back(take_vector(line, lines_, builder_));
      } else if (keyword == "vn") {
        normals_.push_back(take_vector(line, lines_, builder_));
      } else if (keyword == "f") {
        read_face(line);
      }
    }
    if (points_.empty())
      builder_.fail(phrase("it has no \"v\" lines; check that it is a Wavefront OBJ file"));
    // Normals belong to the corners of faces. They are kept only where each point has its own.
    if (!normals_follow_points_) normals_.clear();
    store_points(points_, normals_, colours_, builder_);
  }

 private:
  std::string_view next_statement() {
    const auto next = [&] {
      const std::string_view line = lines_.next();
      if (line.starts_with('#')) builder_.comment(line.substr(1));
      return trim(line.substr(0, line.find('#')));
    };
    const std::string_view line = next();
    if (!line.ends_with('\\')) return line;
    joined_ = line;
    while (joined_.ends_with('\\')) {
      joined_.back() = ' ';
      joined_ += next();
    }
    return joined_;
  }

  void read_face(std::string_view line) {
    corners_.clear();
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      const std::string_view point = word.substr(0, word.find('/'));
      const std::int64_t number = parse_integer(point).value_or(0);
      if (number == 0) {
        builder_.fail(phrase("line {} has {} where a point's number belongs; {}", lines_.number(),
                             excerpt(word), again()));
      }
      corners_.push_back(number > 0 ? number - 1 : static_cast<std::int64_t>(points_.size()) + number);
      const std::size_t last = word.rfind('/');
      if (last != word.find('/') && word.substr(last + 1) != point) normals_follow_points_ = false;
    }
    if (corners_.size() < 3) {
      builder_.fail(
          phrase("the face in line {} has only {} corners; {}", lines_.number(), corners_.size(), again()));
    }
    builder_.add_polygon(corners_);
  }

  LineCursor lines_;
  CloudBuilder& builder_;
  std::string joined_;
  std::vector<Eigen::Vector3d> points_;
  Vectors normals_;
  Vectors colours_;
  std::vector<std::int64_t> corners_;
  bool normals_follow_points_ = true;
};

}  // namespace

void read_stl(std::string_view bytes, CloudBuilder& builder) {
  const bool has_header = bytes.size() >= kStlHeaderBytes;
  const auto count = has_header ? static_cast<std::size_t>(load(&bytes[80], Scalar::UInt32)) : 0;
  const std::size_t held = has_header ? (bytes.size() - kStlHeaderBytes) / kStlFaceBytes : 0;
  // Many binary files start with "solid" too, but their count has a zero byte or matches their size.
  const std::string start = to_lower(trim(bytes.substr(0, 256)));
  const bool text =
      start.starts_with("solid") && start.find('\0') == std::string::npos && (!has_header || count != held);

  Welder welder;
  if (text) {
    read_text_stl(bytes, welder, builder);
  } else if (!has_header) {
    builder.fail(phrase("it has only {} bytes, too few for an STL file; {}", bytes.size(), again()));
  } else if (count > held) {
    builder.fail(phrase("the header claims {} faces, but the file is cut short and holds at most {}; {}",
                        count, held, again()));
  } else {
    if (count < held) builder.warn(phrase("it holds more than its header lists, and the rest was not read"));
    read_binary_stl(bytes, count, welder, builder);
  }
  store_points(welder.points, {}, {}, builder);
}

void read_obj(std::string_view text, CloudBuilder& builder) { ObjReader(text, builder).read(); }

void read_model(const CadModel& model, CloudBuilder& builder) {
  store_points(model.corners_mm, {}, {}, builder);
  for (const Triangle& face : model.faces)
    builder.add_polygon(std::array<std::int64_t, 3>{face[0], face[1], face[2]});
  if (model.lost_faces > 0) {
    builder.warn(phrase("{} of the model's faces could not be read, and leave holes in it; repair it, or {}",
                        model.lost_faces, again()));
  }
}

}  // namespace sheetlight::formats

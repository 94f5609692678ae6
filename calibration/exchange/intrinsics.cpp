#include "calibration/exchange/intrinsics.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/setting.hpp"
#include "core/base/text.hpp"

namespace sheetlight::calibration {
namespace {

using Keys = std::initializer_list<std::string_view>;
using Fields = std::vector<const Field*>;

bool mentions(const std::string& key, Keys parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return key.find(part) != std::string::npos; });
}

/// A group of settings, as opposed to a value, a list or a matrix.
bool is_section(const Field& field) {
  return !field.children.empty() && !field.children.front().name.empty() && !field.child({"data", "rows"});
}

/// A key without the words that say which camera it belongs to: "Camera1.fx" and "left_fx" are "fx".
std::string bare_key(const Field& field) {
  std::string key = field.key();
  for (const std::string_view word : {"left", "right", "camera1", "camera2", "camera", "cam"}) {
    if (key.starts_with(word)) key.erase(0, word.size());
    if (key.ends_with(word)) key.resize(key.size() - word.size());
  }
  return key;
}

const Field* find_value(const Fields& fields, Keys keys) {
  for (const std::string_view key : keys) {
    for (const Field* field : fields) {
      if (!is_section(*field) && (field->key() == key || bare_key(*field) == key)) return field;
    }
  }
  return nullptr;
}

std::vector<double> numbers_if_any(const Field& field) {
  try {
    return is_section(field) ? std::vector<double>{} : numbers_of(field, {});
  } catch (const InputError&) {
    return {};
  }
}

bool is_camera_matrix(const std::vector<double>& m) {
  return m.size() == 9 && m[0] > 1 && m[4] > 1 && m[3] == 0 && m[6] == 0 && m[7] == 0 && m[8] == 1;
}

/// Those that are camera matrices by their name, then those that are by their shape. A matrix for
/// undistorted pictures often lies beside the real one, and is passed over.
Fields camera_matrices(const Fields& fields) {
  constexpr std::string_view kNames[] = {"cameramatrix",     "k",          "mtx",       "intrinsicmatrix",
                                         "intrinsicsmatrix", "intrinsics", "intrinsic", "cameraintrinsics"};
  Fields found;
  for (const std::string_view name : kNames) {
    for (const Field* field : fields) {
      if (field->key() == name && !is_section(*field)) found.push_back(field);
    }
  }
  for (const Field* field : fields) {
    const bool derived = mentions(field->key(), {"new", "opt", "dist", "rect", "proj", "homography"});
    if (derived || field->name.empty() || std::ranges::find(found, field) != found.end()) continue;
    if (is_camera_matrix(numbers_if_any(*field))) found.push_back(field);
  }
  return found;
}

Camera from_matrix(const Field& field, const std::string& origin, std::vector<std::string>& warnings) {
  std::vector<double> m = numbers_of(field, origin);
  if (m.empty()) {
    throw InputError(
        phrase("{}: {} is empty, so that scanner was never calibrated; calibrate it first, "
               "or run {}",
               origin, field.name, task::kCalibrateCamera));
  }
  if (m.size() == 4) return {.fx = m[0], .fy = m[1], .cx = m[2], .cy = m[3]};
  if (m.size() != 9) {
    throw InputError(phrase("{}: {} holds {} numbers, but must be a 3x3 matrix or fx, fy, cx, cy", origin,
                            field.name, m.size()));
  }
  if (m[2] == 0 && m[5] == 0 && m[6] != 0 && m[7] != 0) {
    m = {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]};
    warnings.push_back(
        phrase("{} is stored by columns and was transposed; if it comes from MATLAB, "
               "which counts pixels from 1, take 1 from cx and cy",
               field.name));
  }
  if (m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1) {
    throw InputError(phrase("{}: {} ends in the row {} {} {}, but must be fx 0 cx, 0 fy cy, 0 0 1", origin,
                            field.name, m[6], m[7], m[8]));
  }
  if (m[1] != 0) warnings.push_back(phrase("the skew of {} in {} is left out", m[1], field.name));
  return {.fx = m[0], .fy = m[4], .cx = m[2], .cy = m[5]};
}

Camera from_scalars(const Fields& fields, const std::string& origin) {
  const Field* fx = find_value(fields, {"fx", "fu", "focallengthx"});
  const Field* fy = find_value(fields, {"fy", "fv", "focallengthy"});
  const Field* cx = find_value(fields, {"cx", "ppx", "u0", "principalpointx"});
  const Field* cy = find_value(fields, {"cy", "ppy", "v0", "principalpointy"});
  if (!fx || !fy || !cx || !cy) {
    throw InputError(
        phrase("{} has no camera matrix (camera_matrix, K, mtx, or fx, fy, cx and cy); name a "
               "calibration from OpenCV, ROS or FabScan",
               origin));
  }
  return {.fx = number_of(*fx, origin),
          .fy = number_of(*fy, origin),
          .cx = number_of(*cx, origin),
          .cy = number_of(*cy, origin)};
}

void refuse_other_lens_models(const Fields& fields, const std::string& origin) {
  for (const Field* field : fields) {
    const std::string value = to_lower(field->text);
    const bool flagged = mentions(field->key(), {"fisheye"}) && (value == "1" || value == "true");
    const bool named = mentions(field->key(), {"model", "type"}) &&
                       mentions(value, {"fisheye", "equi", "kannala", "omni", "fov", "inverse"});
    if (!flagged && !named) continue;
    throw InputError(
        phrase("{}: {} is {}, but only the pinhole model with radial and tangential "
               "distortion can be used; run {}",
               origin, field->name, field->text, task::kCalibrateCamera));
  }
}

/// "2" for "M2", "right" for "cameraMatrixRight": what pairs a stereo file's matrix with its distortion.
std::string side_of(const Field& field) {
  const std::string key = field.key();
  for (const char* side : {"left", "right", "0", "1", "2"}) {
    if (mentions(key, {side})) return side;
  }
  return {};
}

const Field* find_distortion(const Fields& fields, const std::string& side) {
  for (const Field* field : fields) {
    const std::string key = field->key();
    if (is_section(*field) || side_of(*field) != side) continue;
    if (mentions(key, {"model", "type", "cameramatrix", "distance", "undist", "std", "err", "fix", "zero"})) {
      continue;
    }
    if (mentions(key, {"dist", "coeff"}) || key == "d" + side || key == side + "d" || key == "kc")
      return field;
  }
  return nullptr;
}

std::vector<double> distortion_of(const Fields& fields, const std::string& side, const std::string& origin) {
  const Field* radial = find_value(fields, {"radialdistortion"});
  const Field* tangential = find_value(fields, {"tangentialdistortion"});
  if (radial) {
    std::vector<double> k = numbers_of(*radial, origin);
    std::vector<double> p = tangential ? numbers_of(*tangential, origin) : std::vector<double>{};
    k.resize(std::max<std::size_t>(k.size(), 2));
    p.resize(2);
    k.insert(k.begin() + 2, p.begin(), p.end());
    return k;
  }
  if (const Field* list = find_distortion(fields, side)) {
    std::vector<double> k = numbers_of(*list, origin);
    constexpr std::size_t kCounts[] = {0, 4, 5, 8, 12, 14};
    if (std::ranges::find(kCounts, k.size()) == std::end(kCounts)) {
      throw InputError(phrase("{}: {} holds {} numbers, but must hold 4, 5 or 8 (k1 k2 p1 p2 k3 k4 k5 k6)",
                              origin, list->name, k.size()));
    }
    return k;
  }
  std::vector<double> k;
  for (const std::string_view name : {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"}) {
    const Field* term = find_value(fields, {name});
    if (!term && k.empty()) break;
    k.push_back(term && numbers_if_any(*term).size() < 9 ? number_of(*term, origin) : 0);
  }
  return k;
}

/// The section that holds `field`, where its distortion is looked for first.
const Field& section_of(const Field& field, const Fields& fields) {
  const auto holds = [&](const Field* section) {
    return std::ranges::any_of(section->children, [&](const Field& child) { return &child == &field; });
  };
  const auto found = std::ranges::find_if(fields, holds);
  return found == fields.end() ? field : **found;
}

int side_px(double value, const Field& field, const std::string& origin) {
  if (value != std::floor(value) || value < 0 || value > limits::kPictureSidePx) {
    throw InputError(phrase("{}: {} is {}, but must be a whole number of pixels up to {}", origin, field.name,
                            value, limits::kPictureSidePx));
  }
  return static_cast<int>(value);
}

}  // namespace

Camera find_intrinsics(const Field& document, const std::string& origin, std::vector<std::string>& warnings) {
  const Fields fields = document.descendants();
  refuse_other_lens_models(fields, origin);
  const Fields matrices = camera_matrices(fields);
  Camera camera =
      matrices.empty() ? from_scalars(fields, origin) : from_matrix(*matrices[0], origin, warnings);
  if (!(camera.fx > 0 && camera.fy > 0)) {
    throw InputError(phrase("{}: the focal lengths are {} and {}, but must be above 0; calibrate the camera",
                            origin, camera.fx, camera.fy));
  }
  if (matrices.size() > 1 && numbers_if_any(*matrices[1]) != numbers_if_any(*matrices[0])) {
    warnings.push_back(phrase("the file holds more than one camera matrix; the first {} is used, not {}",
                              matrices[0]->name, matrices[1]->name));
  }

  const std::string side = matrices.empty() ? "" : side_of(*matrices[0]);
  std::vector<double> k;
  if (!matrices.empty()) k = distortion_of(section_of(*matrices[0], fields).descendants(), side, origin);
  if (k.empty()) k = distortion_of(fields, side, origin);
  if (k.empty())
    warnings.push_back(phrase("the file holds no distortion, so the lens is taken to have none"));
  while (k.size() > camera.distortion.size() && k.back() == 0) k.pop_back();
  if (k.size() > camera.distortion.size()) {
    throw InputError(
        phrase("{}: distortion term {} is {}, but thin-prism and tilt terms cannot be used; "
               "calibrate again without them",
               origin, k.size(), k.back()));
  }
  std::ranges::copy(k, camera.distortion.begin());
  return camera;
}

std::optional<PictureSize> find_picture_size(const Field& document, const std::string& origin) {
  // A board, a preview or a region has a width too.
  Fields sections{&document};
  for (std::size_t i = 0; i < sections.size(); ++i) {
    for (const Field& child : sections[i]->children) {
      const bool other = mentions(child.key(), {"board", "pattern", "preview", "roi", "target", "turntable"});
      if (!other && !child.children.empty()) sections.push_back(&child);
    }
  }
  for (const Field* section : sections) {
    Fields values;
    for (const Field& child : section->children) values.push_back(&child);
    const Field* width = find_value(values, {"imagewidth", "imgwidth", "framewidth", "width", "w"});
    const Field* height = find_value(values, {"imageheight", "imgheight", "frameheight", "height", "h"});
    const Field* both =
        find_value(values, {"imagesize", "imgsize", "framesize", "resolution", "imageresolution",
                            "imagedimension", "imagedimensions", "dim", "size"});
    PictureSize size;
    if (width && height) {
      size = {side_px(number_of(*width, origin), *width, origin),
              side_px(number_of(*height, origin), *height, origin)};
    } else if (const auto pair = both ? numbers_if_any(*both) : std::vector<double>{}; pair.size() == 2) {
      size = {side_px(pair[0], *both, origin), side_px(pair[1], *both, origin)};
    }
    if (size.width > 0 && size.height > 0) return size;
  }
  return std::nullopt;
}

}  // namespace sheetlight::calibration

// What OpenCV's samples, and the scripts that people write after them, store.
#include <algorithm>

#include "calibration/exchange/dialects/terms.hpp"
#include "core/base/phrase.hpp"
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

Camera from_scalars(const Fields& fields, const std::string& origin) {
  const Field* fx = find_value(fields, {"fx", "fu", "focallengthx"});
  const Field* fy = find_value(fields, {"fy", "fv", "focallengthy"});
  const Field* cx = find_value(fields, {"cx", "ppx", "u0", "principalpointx"});
  const Field* cy = find_value(fields, {"cy", "ppy", "v0", "principalpointy"});
  if (!fx || !fy || !cx || !cy) {
    throw InputError(phrase(
        "{} has no camera matrix (camera_matrix, K, mtx, or fx, fy, cx and cy); name a "
        "calibration from OpenCV, ROS, Kalibr, ORB-SLAM, VINS, MATLAB, mrcal, COLMAP, FabScan or Horus",
        origin));
  }
  return {.fx = number_of(*fx, origin),
          .fy = number_of(*fy, origin),
          .cx = number_of(*cx, origin),
          .cy = number_of(*cy, origin)};
}

/// What the file says of its lens, with a switch such as OpenCV's "fisheye_model: 1" put into words.
std::optional<Field> stated_lens_model(const Fields& fields) {
  std::optional<Field> pinhole;
  for (const Field* field : fields) {
    const std::string value = to_lower(field->text);
    if (mentions(field->key(), {"fisheye"})) {
      if (value == "1" || value == "true") return Field{field->name, "fisheye"};
      if (value == "0" || value == "false") pinhole = Field{field->name, "pinhole"};
    }
    if (!mentions(field->key(), {"model", "type"})) continue;
    if (mentions(value, {"fisheye", "equi", "kannala", "kb4", "omni", "fov", "inverse", "scaramuzza"}))
      return *field;
    if (mentions(value, {"plumb", "radtan", "radial", "brown", "rational"})) pinhole = *field;
  }
  return pinhole;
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
    // A single value, such as a tracker's min_dist, is no list of terms.
    const bool single = field->children.empty() && field->text.find_first_of(" ,\t\n") == std::string::npos;
    if (single || is_section(*field) || side_of(*field) != side) continue;
    if (mentions(key, {"model", "type", "cameramatrix", "distance", "undist", "std", "err", "fix", "zero"})) {
      continue;
    }
    if (mentions(key, {"dist", "coeff"}) || key == "d" + side || key == side + "d" || key == "kc")
      return field;
  }
  return nullptr;
}

struct StoredTerms {
  std::string label;
  std::vector<double> values;
  bool listed = false;  ///< Nothing but their order says what they mean.
};

StoredTerms distortion_of(const Fields& fields, const std::string& side, const std::string& origin) {
  const Field* radial = find_value(fields, {"radialdistortion"});
  const Field* tangential = find_value(fields, {"tangentialdistortion"});
  if (radial) {
    std::vector<double> k = numbers_of(*radial, origin);
    std::vector<double> p = tangential ? numbers_of(*tangential, origin) : std::vector<double>{};
    k.resize(std::max<std::size_t>(k.size(), 6));
    p.resize(2);
    k.insert(k.begin() + 2, p.begin(), p.end());
    return {radial->name, k};
  }
  if (const Field* list = find_distortion(fields, side)) return {list->name, numbers_of(*list, origin), true};
  if (find_value(fields, {"k1"}) == nullptr) return {};
  const auto terms = [&](Keys names) {
    std::vector<double> k;
    for (const std::string_view name : names) {
      const Field* term = find_value(fields, {name});
      k.push_back(term && numbers_if_any(*term).size() < 9 ? number_of(*term, origin) : 0);
    }
    return k;
  };
  const std::vector<double> pinhole = terms({"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"});
  const bool four_radial = find_value(fields, {"k4"}) != nullptr && pinhole[2] == 0 && pinhole[3] == 0 &&
                           find_value(fields, {"k5"}) == nullptr;
  return four_radial ? StoredTerms{"k1 to k4", terms({"k1", "k2", "k3", "k4"})}
                     : StoredTerms{"k1 to k6", pinhole};
}

/// The section that holds `field`, where its distortion is looked for first.
const Field& section_of(const Field& field, const Fields& fields) {
  const auto holds = [&](const Field* section) {
    return std::ranges::any_of(section->children, [&](const Field& child) { return &child == &field; });
  };
  const auto found = std::ranges::find_if(fields, holds);
  return found == fields.end() ? field : **found;
}

}  // namespace

std::optional<ImportedRig> read_opencv(const CameraFile& file) {
  const std::string& origin = file.origin;
  const Fields fields = file.document.descendants();
  const Fields matrices = camera_matrices(fields);
  const Fields beside = matrices.empty() ? fields : section_of(*matrices[0], fields).descendants();
  std::optional<Field> model = stated_lens_model(beside);
  if (!model) model = stated_lens_model(fields);
  // Another model has other intrinsics, and its name is the better reason to refuse it.
  const bool fisheye =
      model && !mentions(to_lower(model->text), {"inverse"}) && names_fisheye(*model, origin);
  ImportedRig imported = matrices.empty() ? ImportedRig{.rig = {.camera = from_scalars(fields, origin)}}
                                          : from_camera_matrix(*matrices[0], origin);
  if (matrices.size() > 1 && numbers_if_any(*matrices[1]) != numbers_if_any(*matrices[0])) {
    imported.warnings.push_back(
        phrase("the file holds more than one camera matrix; the first {} is used, not {}", matrices[0]->name,
               matrices[1]->name));
  }

  const std::string side = matrices.empty() ? "" : side_of(*matrices[0]);
  StoredTerms terms = distortion_of(beside, side, origin);
  if (terms.values.empty()) terms = distortion_of(fields, side, origin);
  if (terms.values.empty()) {
    terms.label = "the distortion";
    imported.warnings.push_back(phrase("the file holds no distortion, so the lens is taken to have none"));
  }
  if (std::vector<double>& k = terms.values; !fisheye && !terms.listed && k.size() == 4) {
    // A pinhole's k4 comes with k5 and k6.
    if (k[3] != 0 && !model) {
      model = Field{terms.label, "fisheye"};
      imported.warnings.push_back(phrase("k1 to k4 without p1, p2 or k5 are taken for a fisheye's terms"));
    } else {
      k = {k[0], k[1], 0, 0, k[2], k[3], 0, 0};
    }
  }
  set_terms(imported.rig.camera, model ? &*model : nullptr, terms.values, terms.label, origin);
  imported.may_be_fisheye = !model && terms.listed && terms.values.size() == 4;
  return imported;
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
      size = picture_size(number_of(*width, origin), number_of(*height, origin), origin);
    } else if (const auto pair = both ? numbers_if_any(*both) : std::vector<double>{}; pair.size() == 2) {
      size = picture_size(pair[0], pair[1], origin);
    }
    if (size.width > 0 && size.height > 0) return size;
  }
  return std::nullopt;
}

}  // namespace sheetlight::calibration

#include "calibration/exchange/dialects/terms.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/setting.hpp"
#include "core/base/text.hpp"

namespace sheetlight::calibration {

const Field& required_field(const Field& section, std::initializer_list<std::string_view> keys,
                            const std::string& origin) {
  if (const Field* field = section.child(keys)) return *field;
  throw InputError(phrase("{} has no {}; save the calibration again", origin, *keys.begin()));
}

double number_or_zero(const Field& section, const std::string& key, const std::string& origin) {
  const Field* field = section.child({key});
  return field != nullptr ? number_of(*field, origin) : 0;
}

ImportedRig from_camera_matrix(const Field& matrix, const std::string& origin) {
  std::vector<double> m = numbers_of(matrix, origin);
  if (m.empty()) {
    throw InputError(
        phrase("{}: {} is empty, so that scanner was never calibrated; calibrate it first, or run {}", origin,
               matrix.name, task::kCalibrateCamera));
  }
  if (m.size() == 4) m = {m[0], 0, m[2], 0, m[1], m[3], 0, 0, 1};
  if (m.size() != 9) {
    throw InputError(phrase("{}: {} holds {} numbers, but must be a 3x3 matrix or fx, fy, cx, cy", origin,
                            matrix.name, m.size()));
  }
  ImportedRig imported;
  if (m[2] == 0 && m[5] == 0 && m[6] != 0 && m[7] != 0) {
    m = {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]};
    imported.warnings.push_back(
        phrase("{} is stored by columns and was transposed; if it comes from MATLAB, "
               "which counts pixels from 1, take 1 from cx and cy",
               matrix.name));
  }
  if (m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1) {
    throw InputError(phrase("{}: {} ends in the row {} {} {}, but must be fx 0 cx, 0 fy cy, 0 0 1", origin,
                            matrix.name, m[6], m[7], m[8]));
  }
  if (m[1] != 0) imported.warnings.push_back(phrase("the skew of {} in {} is left out", m[1], matrix.name));
  imported.rig.camera = {.fx = m[0], .fy = m[4], .cx = m[2], .cy = m[5]};
  return imported;
}

bool names_fisheye(const Field& name, const std::string& origin) {
  const std::string model = to_lower(name.text);
  const auto has = [&](std::string_view part) { return model.find(part) != std::string::npos; };
  // Short names stand alone, so that they are not found within other words.
  constexpr std::string_view kShortNames[] = {"mei", "ds", "ucm", "eucm"};
  constexpr std::string_view kOthers[] = {"omni",   "fov",      "inverse",    "equirect",
                                          "sphere", "division", "scaramuzza", "thin_prism"};
  if (std::ranges::count(kShortNames, model) > 0 || std::ranges::any_of(kOthers, has)) {
    throw InputError(
        phrase("{}: {} is {}, but only OpenCV's pinhole, tilted and fisheye models can be used; run {}",
               origin, name.name, name.text, task::kCalibrateCamera));
  }
  return has("fisheye") || has("equi") || has("kannala") || model == "kb4";
}

void set_pinhole_terms(Camera& camera, std::vector<double> terms, std::string_view label,
                       const std::string& origin) {
  constexpr std::size_t kCounts[] = {0, 4, 5, 8, 12, 14};
  constexpr std::size_t kFirstTilt = 12;
  if (std::ranges::count(kCounts, terms.size()) == 0) {
    throw InputError(phrase("{}: {} holds {} numbers, but must hold 4, 5, 8, 12 or 14, in OpenCV's order",
                            origin, label, terms.size()));
  }
  terms.resize(kFirstTilt + 2);
  for (std::size_t i = camera.distortion.size(); i < kFirstTilt; ++i) {
    if (terms[i] == 0) continue;
    throw InputError(phrase(
        "{}: distortion term {} is {}, but thin-prism terms cannot be used; calibrate again without them",
        origin, i + 1, terms[i]));
  }
  std::copy_n(terms.begin(), camera.distortion.size(), camera.distortion.begin());
  camera.tilt_rad = {terms[kFirstTilt], terms[kFirstTilt + 1]};
  camera.lens = camera.tilt_rad == std::array<double, 2>{} ? LensModel::Pinhole : LensModel::Tilted;
}

void set_fisheye_terms(Camera& camera, std::vector<double> terms, std::string_view label,
                       const std::string& origin) {
  while (terms.size() > 4 && terms.back() == 0) terms.pop_back();
  if (terms.size() != 4) {
    throw InputError(phrase("{}: {} holds {} numbers, but a fisheye (equidistant) lens has k1 k2 k3 k4",
                            origin, label, terms.size()));
  }
  camera.distortion = {terms[0], terms[1], terms[2], terms[3]};
  camera.lens = LensModel::Fisheye;
}

void set_terms(Camera& camera, const Field* model, const std::vector<double>& terms, std::string_view label,
               const std::string& origin) {
  // RealSense names its inverse model also for pictures that it has undistorted already.
  const bool undistorted = model != nullptr && to_lower(model->text).find("inverse") != std::string::npos &&
                           std::ranges::all_of(terms, [](double term) { return term == 0; });
  if (model != nullptr && !undistorted && names_fisheye(*model, origin)) {
    set_fisheye_terms(camera, terms, label, origin);
  } else {
    set_pinhole_terms(camera, terms, label, origin);
  }
}

PictureSize picture_size(double width_px, double height_px, const std::string& origin) {
  for (const double side : {width_px, height_px}) {
    if (side == std::floor(side) && side >= 0 && side <= limits::kPictureSidePx) continue;
    throw InputError(phrase("{}: the pictures' size is {}x{}, but must be whole numbers of pixels up to {}",
                            origin, width_px, height_px, limits::kPictureSidePx));
  }
  return {static_cast<int>(width_px), static_cast<int>(height_px)};
}

void set_size(Camera& camera, const Field* width, const Field* height, const std::string& origin) {
  if (width == nullptr || height == nullptr) return;
  set_size(camera, picture_size(number_of(*width, origin), number_of(*height, origin), origin));
}

void set_size(Camera& camera, PictureSize size) {
  if (size.width == 0 || size.height == 0) return;
  camera.width = size.width;
  camera.height = size.height;
}

std::string first_camera_warning(std::string_view used) {
  return phrase("the file holds more than one camera; the first, {}, is used", used);
}

}  // namespace sheetlight::calibration

// The properties of MATLAB's cameraParameters and cameraIntrinsics, as jsonencode and writestruct store them.
#include <algorithm>
#include <cmath>

#include "calibration/exchange/dialects/terms.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::calibration {
namespace {

/// In MATLAB's own spelling, since other programs use the same words and count pixels from 0.
bool has_property(const Field& section, std::string_view name) {
  return std::ranges::count(section.children, name, &Field::name) > 0;
}

/// In XML, a vector is an element for each of its numbers.
std::vector<double> matlab_property(const Field& section, std::string_view name, const std::string& origin) {
  std::vector<double> all;
  for (const Field& child : section.children) {
    if (child.name != name) continue;
    const std::vector<double> numbers = numbers_of(child, origin);
    all.insert(all.end(), numbers.begin(), numbers.end());
  }
  return all;
}

/// Still in pixels from 1.
ImportedRig matlab_projection(const Field& section, const std::string& origin) {
  const std::vector<double> focal = matlab_property(section, "FocalLength", origin);
  const std::vector<double> centre = matlab_property(section, "PrincipalPoint", origin);
  std::vector<double> m =
      matlab_property(section, has_property(section, "K") ? "K" : "IntrinsicMatrix", origin);
  if (m.empty() && focal.size() == 2 && centre.size() == 2) {
    const std::vector<double> skew = matlab_property(section, "Skew", origin);
    m = {focal[0], skew.empty() ? 0 : skew[0], centre[0], 0, focal[1], centre[1], 0, 0, 1};
  }
  if (m.size() != 9) {
    throw InputError(
        phrase("{} has no 3x3 K or IntrinsicMatrix; save jsonencode(toStruct(params)) in MATLAB", origin));
  }
  // IntrinsicMatrix is K's transpose, and a flattened K is stored by columns.
  if (m[2] == 0 && m[5] == 0) m = {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]};
  ImportedRig imported{.rig = {.camera = {.fx = m[0], .fy = m[4], .cx = m[2], .cy = m[5]}}};
  if (m[1] != 0) imported.warnings.push_back(phrase("the skew of {} is left out", m[1]));
  return imported;
}

}  // namespace

std::optional<ImportedRig> read_matlab(const CameraFile& file) {
  std::vector<const Field*> sections = file.document.descendants();
  if (std::ranges::any_of(sections,
                          [](const Field* each) { return has_property(*each, "MappingCoefficients"); })) {
    throw InputError(phrase("{} holds MATLAB's fisheye model, which is Scaramuzza's and not OpenCV's; run {}",
                            file.origin, task::kCalibrateCamera));
  }
  std::erase_if(sections, [](const Field* each) {
    return !has_property(*each, "RadialDistortion") ||
           !(has_property(*each, "K") || has_property(*each, "IntrinsicMatrix") ||
             has_property(*each, "PrincipalPoint"));
  });
  if (sections.empty()) return std::nullopt;
  const Field& section = *sections.front();
  ImportedRig imported = matlab_projection(section, file.origin);
  Camera& camera = imported.rig.camera;
  camera.cx -= 1;
  camera.cy -= 1;

  std::vector<double> terms = matlab_property(section, "RadialDistortion", file.origin);
  std::vector<double> tangential = matlab_property(section, "TangentialDistortion", file.origin);
  terms.resize(std::max<std::size_t>(terms.size(), 6));
  tangential.resize(2);
  terms.insert(terms.begin() + 2, tangential.begin(), tangential.end());
  set_pinhole_terms(camera, terms, "RadialDistortion", file.origin);

  if (const std::vector<double> size = matlab_property(section, "ImageSize", file.origin); size.size() == 2) {
    constexpr double kNearMiddle = 0.05;  // of a side; the other order of 4:3 is off by more than twice that
    const auto centred = [&](double width_px, double height_px) {
      return std::abs(camera.cx / width_px - 0.5) < kNearMiddle &&
             std::abs(camera.cy / height_px - 0.5) < kNearMiddle;
    };
    const bool width_first = centred(size[0], size[1]) && !centred(size[1], size[0]);
    set_size(camera, picture_size(size[width_first ? 0 : 1], size[width_first ? 1 : 0], file.origin));
    if (width_first) {
      imported.warnings.push_back(
          phrase("MATLAB's ImageSize is rows and columns, but the optical centre shows this one to be {}x{}",
                 camera.width, camera.height));
    }
  }
  if (file.document.child({"cameraparameters2"}) != nullptr)
    imported.warnings.push_back(first_camera_warning(section.name));
  return imported;
}

}  // namespace sheetlight::calibration

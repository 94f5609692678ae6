// The camera files of ROS, Kalibr, ORB-SLAM and VINS.
#include <algorithm>

#include "calibration/exchange/dialects/terms.hpp"

namespace sheetlight::calibration {
namespace {

std::vector<double> terms_named(const Field& section, const std::string& prefix,
                                std::initializer_list<const char*> names, const std::string& origin) {
  std::vector<double> terms;
  for (const char* name : names) terms.push_back(number_or_zero(section, prefix + name, origin));
  return terms;
}

/// From the four keys that hold fx, fy, cx and cy.
Camera camera_named(const Field& section, const std::string& prefix, std::array<const char*, 4> names,
                    const std::string& origin) {
  const auto value = [&](std::size_t i) {
    return number_of(required_field(section, {prefix + names[i]}, origin), origin);
  };
  return {.fx = value(0), .fy = value(1), .cx = value(2), .cy = value(3)};
}

bool is_kalibr_camera(const Field* section) {
  return section->child({"intrinsics"}) != nullptr && section->child({"resolution"}) != nullptr &&
         section->child({"cameramodel"}) != nullptr &&
         section->child({"distortioncoeffs", "distortioncoefficients"}) != nullptr;
}

}  // namespace

/// camera_info, as the calibrator's file or as the message of ROS 1 or 2.
std::optional<ImportedRig> read_ros(const CameraFile& file) {
  const Field& info = file.document;
  const Field* model = info.child({"distortionmodel"});
  const Field* matrix = info.child({"cameramatrix", "k"});
  const Field* terms = info.child({"distortioncoefficients", "d"});
  if (model == nullptr || matrix == nullptr || terms == nullptr) return std::nullopt;
  ImportedRig imported = from_camera_matrix(*matrix, file.origin);
  Camera& camera = imported.rig.camera;
  set_terms(camera, model, numbers_of(*terms, file.origin), terms->name, file.origin);
  set_size(camera, info.child({"imagewidth", "width"}), info.child({"imageheight", "height"}), file.origin);
  return imported;
}

/// A camchain, or one camera's section alone, as the EuRoC data sets have it.
std::optional<ImportedRig> read_kalibr(const CameraFile& file) {
  std::vector<const Field*> cameras = file.document.descendants();
  std::erase_if(cameras, [](const Field* section) { return !is_kalibr_camera(section); });
  if (cameras.empty()) return std::nullopt;
  const Field& section = *cameras.front();
  // The projection comes first, since other ones have more intrinsics.
  const Field& projection = *section.child({"cameramodel"});
  const Field* model =
      names_fisheye(projection, file.origin) ? &projection : section.child({"distortionmodel"});
  ImportedRig imported = from_camera_matrix(*section.child({"intrinsics"}), file.origin);
  const Field& terms = *section.child({"distortioncoeffs", "distortioncoefficients"});
  set_terms(imported.rig.camera, model, numbers_of(terms, file.origin), terms.name, file.origin);
  if (const std::vector<double> size = numbers_of(*section.child({"resolution"}), file.origin);
      size.size() == 2)
    set_size(imported.rig.camera, picture_size(size[0], size[1], file.origin));
  if (cameras.size() > 1) imported.warnings.push_back(first_camera_warning(section.name));
  return imported;
}

/// "Camera.fx" or "Camera1.fx". OpenVSLAM counts the size in cols and rows, and later nests the keys.
std::optional<ImportedRig> read_orb_slam(const CameraFile& file) {
  const Field* nested = file.document.child({"camera"});
  const bool nests =
      nested != nullptr && nested->child({"fx"}) != nullptr && nested->child({"cols"}) != nullptr;
  const Field& section = nests ? *nested : file.document;
  const std::string common = nests ? "" : "camera";
  const std::string own = section.child({"camera1fx"}) != nullptr ? "camera1" : common;
  const Field* fx = section.child({own + "fx"});
  if (fx == nullptr || (!nests && fx->name.find('.') == std::string::npos)) return std::nullopt;

  ImportedRig imported;
  Camera& camera = imported.rig.camera;
  if (const Field *raw = section.child({"leftk"}), *terms = section.child({"leftd"}); raw && terms) {
    // Beside these, Camera.fx describes the rectified pictures, which no camera sends.
    imported = from_camera_matrix(*raw, file.origin);
    set_pinhole_terms(camera, numbers_of(*terms, file.origin), terms->name, file.origin);
    set_size(camera, section.child({"leftwidth"}), section.child({"leftheight"}), file.origin);
    imported.warnings.push_back(first_camera_warning(raw->name));
    return imported;
  }
  camera = camera_named(section, own, {"fx", "fy", "cx", "cy"}, file.origin);
  const Field* model = section.child({common + "type", common + "model"});
  const std::vector<double> terms =
      model != nullptr && names_fisheye(*model, file.origin)
          ? terms_named(section, own, {"k1", "k2", "k3", "k4"}, file.origin)
          : terms_named(section, own, {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"}, file.origin);
  set_terms(camera, model, terms, fx->name, file.origin);
  set_size(camera, section.child({common + "width", common + "cols"}),
           section.child({common + "height", common + "rows"}), file.origin);
  if (section.child({"camera2fx"}) != nullptr) imported.warnings.push_back(first_camera_warning(fx->name));
  return imported;
}

/// CamOdoCal's keys. VINS's own "fisheye" only switches a mask on, and says nothing of the lens.
std::optional<ImportedRig> read_vins(const CameraFile& file) {
  const Field* model = file.document.child({"modeltype"});
  const Field* projection = file.document.child({"projectionparameters"});
  if (model == nullptr || (projection == nullptr && file.document.child({"polyparameters"}) == nullptr))
    return std::nullopt;
  const bool fisheye = names_fisheye(*model, file.origin);
  const Field& values = required_field(file.document, {"projectionparameters"}, file.origin);
  ImportedRig imported;
  Camera& camera = imported.rig.camera;
  if (fisheye) {
    camera = camera_named(values, {}, {"mu", "mv", "u0", "v0"}, file.origin);
    // Its k1 is the 1 in front of the angle, and is not stored.
    set_fisheye_terms(camera, terms_named(values, {}, {"k2", "k3", "k4", "k5"}, file.origin), values.name,
                      file.origin);
  } else {
    camera = camera_named(values, {}, {"fx", "fy", "cx", "cy"}, file.origin);
    if (const Field* terms = file.document.child({"distortionparameters"})) {
      set_pinhole_terms(
          camera, terms_named(*terms, {}, {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"}, file.origin),
          terms->name, file.origin);
    }
  }
  set_size(camera, file.document.child({"imagewidth"}), file.document.child({"imageheight"}), file.origin);
  return imported;
}

}  // namespace sheetlight::calibration

// The settings of FabScan and Horus, which hold a camera, two lasers and a turntable.
#include <algorithm>
#include <cmath>
#include <utility>

#include "calibration/exchange/dialects/terms.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::calibration {
namespace {

/// Empty for what was not calibrated, which both write as an empty list or as zeros.
std::vector<double> calibrated(const Field* field, std::size_t count, const std::string& origin) {
  if (!field) return {};
  std::vector<double> numbers = numbers_of(*field, origin);
  if (std::ranges::all_of(numbers, [](double number) { return number == 0; })) return {};
  if (numbers.size() != count) {
    throw InputError(
        phrase("{}: {} holds {} numbers, but must hold {}", origin, field->name, numbers.size(), count));
  }
  return numbers;
}

ImportedRig scanner_camera(const Field& calibration, const std::string& origin) {
  ImportedRig imported = from_camera_matrix(required_field(calibration, {"cameramatrix"}, origin), origin);
  const std::vector<double> terms = calibrated(calibration.child({"distortionvector"}), 5, origin);
  if (terms.empty())
    imported.warnings.push_back(phrase("the file holds no distortion, so the lens is taken to have none"));
  set_pinhole_terms(imported.rig.camera, terms, "distortion_vector", origin);
  return imported;
}

void add_laser(const Field* normal_field, const Field* distance_field, std::size_t number,
               const std::string& origin, ImportedRig& imported) {
  const std::vector<double> normal = calibrated(normal_field, 3, origin);
  const std::vector<double> distance = calibrated(distance_field, 1, origin);
  if (normal.empty() || distance.empty()) {
    imported.warnings.push_back(phrase("the scanner's laser {} is not calibrated and is left out", number));
    return;
  }
  const Eigen::Vector3d direction(normal.data());
  Laser& laser = imported.rig.lasers.emplace_back();
  laser.normal = direction / std::copysign(direction.norm(), distance[0]);
  laser.distance_mm = std::abs(distance[0]) / direction.norm();
}

void add_turntable(const Field* rotation_field, const Field* centre_field, const std::string& origin,
                   ImportedRig& imported) {
  const std::vector<double> rotation = calibrated(rotation_field, 9, origin);
  const std::vector<double> centre = calibrated(centre_field, 3, origin);
  if (rotation.empty() || centre.empty()) {
    imported.warnings.push_back(phrase("the scanner's turntable is not calibrated and is left out"));
    return;
  }
  Motion& motion = imported.rig.motion.emplace();
  motion.type = MotionType::Turntable;
  motion.direction = Eigen::Vector3d(rotation[2], rotation[5], rotation[8]).normalized();
  motion.origin_mm = Eigen::Vector3d(centre.data());
}

template <class Change>
void change_vectors(Rig& rig, const Change& change) {
  for (Laser& laser : rig.lasers) change(laser.normal);
  if (!rig.motion) return;
  change(rig.motion->direction);
  change(*rig.motion->origin_mm);
}

/// The rig for pictures mirrored along `axis` (0 is x).
void mirror(Rig& rig, int axis) {
  Camera& camera = rig.camera;
  if (axis == 0) camera.cx = camera.width - 1 - camera.cx;
  if (axis == 1) camera.cy = camera.height - 1 - camera.cy;
  camera.distortion[axis == 0 ? 3 : 2] *= -1;
  change_vectors(rig, [&](Eigen::Vector3d& vector) { vector[axis] *= -1; });
}

void transpose(Rig& rig) {
  Camera& camera = rig.camera;
  std::swap(camera.width, camera.height);
  std::swap(camera.fx, camera.fy);
  std::swap(camera.cx, camera.cy);
  std::swap(camera.distortion[2], camera.distortion[3]);
  change_vectors(rig, [](Eigen::Vector3d& vector) { std::swap(vector.x(), vector.y()); });
}

/// `settings` has the switches "rotate", "hflip" and "vflip", each after `prefix`. The scanner transposes
/// each picture and then flips it, as they say.
void turn_back_to_sensor(const Field& settings, const std::string& prefix, PictureSize sensor,
                         const CameraFile& file, ImportedRig& imported) {
  Rig& rig = imported.rig;
  const auto enabled = [&](const char* key) {
    const Field* setting = settings.child({prefix + key});
    return setting && to_lower(setting->text) == "true";
  };
  // Versions that always turned the picture have no setting for it; the optical centre gives them away.
  const bool looks_turned = (rig.camera.cx < rig.camera.cy) != (sensor.width < sensor.height);
  const bool stated = settings.child({prefix + "rotate"}) != nullptr;
  const bool turned = stated ? enabled("rotate") && looks_turned : looks_turned;
  set_size(rig.camera, turned ? PictureSize{sensor.height, sensor.width} : sensor);
  if (turned != enabled("rotate")) return;
  if (turned && file.given_size == PictureSize{rig.camera.width, rig.camera.height}) return;
  if (enabled("vflip")) mirror(rig, 1);
  if (enabled("hflip")) mirror(rig, 0);
  if (!turned) return;
  transpose(rig);
  imported.warnings.push_back(
      phrase("the scanner turns its pictures upright; this rig is for the sensor's "
             "own {0}x{1} pictures (for turned ones, give the size {1}x{0})",
             sensor.width, sensor.height));
}

}  // namespace

std::optional<ImportedRig> read_fabscan(const CameraFile& file) {
  const Field* section = file.document.child({"calibration"});
  const Field& calibration = section ? *section : file.document;
  if (calibration.child({"laserplanes", "platformrotation"}) == nullptr) return std::nullopt;
  ImportedRig imported = scanner_camera(calibration, file.origin);
  const Field* planes = calibration.child({"laserplanes"});
  for (std::size_t i = 0; planes != nullptr && i < planes->children.size(); ++i) {
    const Field& plane = planes->children[i];
    add_laser(plane.child({"normal"}), plane.child({"distance"}), i, file.origin, imported);
  }
  add_turntable(calibration.child({"platformrotation"}), calibration.child({"platformtranslation"}),
                file.origin, imported);
  const Field* camera = file.document.child({"camera"});
  if (const auto sensor = camera ? find_picture_size(*camera, file.origin) : std::nullopt)
    turn_back_to_sensor(*camera, {}, *sensor, file, imported);
  return imported;
}

std::optional<ImportedRig> read_horus(const CameraFile& file) {
  const Field* section = file.document.child({"calibrationsettings"});
  if (section == nullptr || section->child({"normalleft", "distortionvector"}) == nullptr)
    return std::nullopt;
  // Each setting keeps its value beside its limits.
  Field values;
  for (const Field& setting : section->children) {
    const Field* value = setting.child({"value"});
    values.children.emplace_back(value ? *value : setting).name = setting.name;
  }
  ImportedRig imported = scanner_camera(values, file.origin);
  const Field* used = values.child({"usedistortion"});
  if (used && to_lower(used->text) == "false" && imported.rig.camera.distortion != Camera().distortion) {
    imported.warnings.push_back(phrase(
        "Horus measured the lens's distortion but found its lasers without it; it is used here, so verify the rig"));
  }
  add_laser(values.child({"normalleft"}), values.child({"distanceleft"}), 0, file.origin, imported);
  add_laser(values.child({"normalright"}), values.child({"distanceright"}), 1, file.origin, imported);
  add_turntable(values.child({"rotationmatrix"}), values.child({"translationvector"}), file.origin, imported);
  if (const auto sensor = find_picture_size(values, file.origin))
    turn_back_to_sensor(values, "camera", *sensor, file, imported);
  return imported;
}

}  // namespace sheetlight::calibration

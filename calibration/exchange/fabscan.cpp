#include "calibration/exchange/fabscan.hpp"

#include <cmath>
#include <utility>

#include "calibration/exchange/intrinsics.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::calibration {
namespace {

const Field* calibration_of(const Field& document) {
  const Field* section = document.child({"calibration"});
  return section ? section : &document;
}

/// Empty for what FabScan has not calibrated, which it writes as an empty list or as zeros.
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

void read_lasers(const Field& calibration, const std::string& origin, ImportedRig& imported) {
  const Field* planes = calibration.child({"laserplanes"});
  if (!planes) return;
  for (std::size_t i = 0; i < planes->children.size(); ++i) {
    const std::vector<double> normal = calibrated(planes->children[i].child({"normal"}), 3, origin);
    const std::vector<double> distance = calibrated(planes->children[i].child({"distance"}), 1, origin);
    if (normal.empty() || distance.empty()) {
      imported.warnings.push_back(phrase("FabScan's laser {} is not calibrated and is left out", i));
      continue;
    }
    const Eigen::Vector3d direction(normal.data());
    Laser& laser = imported.rig.lasers.emplace_back();
    laser.normal = direction / std::copysign(direction.norm(), distance[0]);
    laser.distance_mm = std::abs(distance[0]) / direction.norm();
  }
}

void read_table(const Field& calibration, const std::string& origin, ImportedRig& imported) {
  const std::vector<double> rotation = calibrated(calibration.child({"platformrotation"}), 9, origin);
  const std::vector<double> centre = calibrated(calibration.child({"platformtranslation"}), 3, origin);
  if (rotation.empty() || centre.empty()) {
    imported.warnings.push_back(phrase("FabScan's turntable is not calibrated and is left out"));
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

}  // namespace

bool is_fabscan(const Field& document) {
  return calibration_of(document)->child({"laserplanes", "platformrotation"}) != nullptr;
}

ImportedRig import_fabscan(const Field& document, const std::string& origin,
                           std::optional<PictureSize> size) {
  ImportedRig imported;
  Rig& rig = imported.rig;
  rig.camera = find_intrinsics(*calibration_of(document), origin, imported.warnings);
  read_lasers(*calibration_of(document), origin, imported);
  read_table(*calibration_of(document), origin, imported);

  const Field* camera = document.child({"camera"});
  const std::optional<PictureSize> sensor = camera ? find_picture_size(*camera, origin) : std::nullopt;
  if (!sensor) return imported;
  const auto enabled = [&](std::string_view key) {
    const Field* setting = camera->child({key});
    return setting && to_lower(setting->text) == "true";
  };
  // Versions that always turned the picture have no setting for it; the optical centre gives them away.
  const bool looks_turned = (rig.camera.cx < rig.camera.cy) != (sensor->width < sensor->height);
  const bool stated = camera->child({"rotate"}) != nullptr;
  const bool turned = stated ? enabled("rotate") && looks_turned : looks_turned;
  rig.camera.width = turned ? sensor->height : sensor->width;
  rig.camera.height = turned ? sensor->width : sensor->height;
  if (turned != enabled("rotate")) return imported;
  if (turned && size == PictureSize{rig.camera.width, rig.camera.height}) return imported;

  if (enabled("vflip")) mirror(rig, 1);
  if (enabled("hflip")) mirror(rig, 0);
  if (turned) {
    transpose(rig);
    imported.warnings.push_back(
        phrase("FabScan turns its pictures upright; this rig is for the sensor's "
               "own {0}x{1} pictures (for turned ones, give the size {1}x{0})",
               sensor->width, sensor->height));
  }
  return imported;
}

}  // namespace sheetlight::calibration

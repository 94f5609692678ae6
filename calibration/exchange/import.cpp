#include "calibration/exchange/import.hpp"

#include <cmath>
#include <span>

#include "calibration/exchange/dialects/terms.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::size_t kLargestFileBytes = std::size_t{32} << 20;

struct Dialect {
  std::string_view name;
  std::optional<ImportedRig> (*read)(const CameraFile&);
};

std::optional<ImportedRig> read_own_rig(const CameraFile& file) {
  const Field* format = file.document.child({"format"});
  if (format == nullptr || format->text != "sheetlight-rig") return std::nullopt;
  return ImportedRig{rig_from_json(Json::parse(file.text, file.origin))};
}

constexpr Dialect kTextDialects[] = {
    {"ROS", read_ost}, {"COLMAP", read_colmap}, {"mrcal", read_mrcal}, {"Bouguet's toolbox", read_bouguet}};
constexpr Dialect kDocumentDialects[] = {
    {"Sheetlight", read_own_rig}, {"FabScan", read_fabscan}, {"Horus", read_horus},
    {"Kalibr", read_kalibr},      {"ROS", read_ros},         {"ORB-SLAM", read_orb_slam},
    {"VINS", read_vins},          {"MATLAB", read_matlab},   {"OpenCV", read_opencv}};

std::optional<ImportedRig> read_first(std::span<const Dialect> dialects, const CameraFile& file) {
  for (const Dialect& dialect : dialects) {
    std::optional<ImportedRig> imported = dialect.read(file);
    if (!imported) continue;
    imported->dialect = dialect.name;
    return imported;
  }
  return std::nullopt;
}

ImportedRig read_camera_file(CameraFile file) {
  refuse_closed_formats(file);
  std::optional<ImportedRig> imported = read_first(kTextDialects, file);
  if (!imported) {
    file.document = parse_document(file.text, file.origin);
    imported = read_first(kDocumentDialects, file);
  }
  Camera& camera = imported->rig.camera;
  if (!(camera.fx > 0 && camera.fy > 0)) {
    throw InputError(phrase("{}: the focal lengths are {} and {}, but must be above 0; calibrate the camera",
                            file.origin, camera.fx, camera.fy));
  }
  if (camera.width == 0)
    set_size(camera, find_picture_size(file.document, file.origin).value_or(PictureSize()));
  return std::move(*imported);
}

void settle_lens(ImportedRig& imported, const std::string& origin, ImportedLens lens) {
  Camera& camera = imported.rig.camera;
  if (lens == ImportedLens::AsStated) return;
  imported.may_be_fisheye = false;
  if ((lens == ImportedLens::Fisheye) == (camera.lens == LensModel::Fisheye)) return;
  if (camera.lens != LensModel::Pinhole)
    throw InputError(phrase("{} describes another kind of lens", origin),
                     remedy("leave out {}", setting::kImportedLens));
  set_fisheye_terms(camera, {camera.distortion.begin(), camera.distortion.end()}, "the distortion", origin);
}

/// Warns of terms that were probably meant otherwise than they were read.
void doubt_terms(ImportedRig& imported) {
  // A lens that is this far off centre would move a pixel at 45 degrees by 6% of the focal length.
  constexpr double kMostTangential = 0.02;
  // As the tangent of a pinhole's angle to the corner: 45 degrees, beyond which fisheye models are usual.
  constexpr double kWideView = 1;
  const Camera& camera = imported.rig.camera;
  if (camera.lens != LensModel::Pinhole || imported.dialect == "Sheetlight") return;
  const auto& k = camera.distortion;
  const bool implausible = std::max(std::abs(k[2]), std::abs(k[3])) > kMostTangential;
  const bool wide = std::hypot(camera.width / camera.fx, camera.height / camera.fy) / 2 > kWideView;
  imported.may_be_fisheye = imported.may_be_fisheye && (wide || implausible) && k != Camera().distortion;
  if (imported.may_be_fisheye) {
    imported.warnings.push_back(phrase(
        "the four distortion terms have no names and were read as k1 k2 p1 p2, but {}, so this may be a fisheye; "
        "if it was calibrated as one, import it with {}",
        wide ? phrase("the view is very wide") : phrase("they are implausible as such"),
        SetTo{setting::kImportedLens, "fisheye"}));
  } else if (implausible) {
    imported.warnings.push_back(phrase(
        "p1 = {:g} and p2 = {:g} are implausible, since a lens's tangential distortion stays below {:g}; the terms "
        "must be in the order k1 k2 p1 p2 k3, so check that they are not k1 k2 k3 p1 p2",
        k[2], k[3], kMostTangential));
  }
}

void settle_size(Camera& camera, const std::string& origin, std::optional<PictureSize> size) {
  if (camera.width == 0 && !size) {
    throw MissingPictureSize(phrase("{} does not give the size of its pictures", origin),
                             remedy("add {} (its optical centre suggests about {:.0f}x{:.0f})",
                                    SetTo{setting::kPictureSize, "WxH"}, 2 * camera.cx, 2 * camera.cy));
  }
  if (!size) return;
  if (camera.width != 0 && *size != PictureSize{camera.width, camera.height}) {
    throw InputError(phrase("{} was made for {}x{} pictures, not {}x{}", origin, camera.width, camera.height,
                            size->width, size->height),
                     remedy("leave out {}, and scan with {} or {} if the pictures are cropped or binned",
                            setting::kPictureSize, setting::kRoi, setting::kBinning));
  }
  camera.width = size->width;
  camera.height = size->height;
}

}  // namespace

PictureSize parse_picture_size(std::string_view text) {
  const std::string lower = to_lower(text);
  const std::vector<std::string_view> parts = split(lower, 'x');
  const auto side = [&](std::size_t i) {
    const auto value = parts.size() == 2 ? parse_integer(parts[i]) : std::nullopt;
    if (!value || *value < 1 || *value > limits::kPictureSidePx) {
      throw UsageError(phrase("must be a size such as 1920x1080, up to {} a side", limits::kPictureSidePx));
    }
    return static_cast<int>(*value);
  };
  return {side(0), side(1)};
}

ImportedRig import_rig_text(std::string_view text, const std::string& origin, std::optional<PictureSize> size,
                            ImportedLens lens) {
  if (text.size() > kLargestFileBytes)
    throw InputError(phrase("{} is too large for a calibration; check the path", origin));
  ImportedRig imported = read_camera_file({.origin = origin, .text = text, .given_size = size});
  Camera& camera = imported.rig.camera;
  const bool size_stated = camera.width > 0;
  settle_size(camera, origin, size);
  settle_lens(imported, origin, lens);
  doubt_terms(imported);

  const double off_centre =
      std::max(std::abs(camera.cx / camera.width - 0.5), std::abs(camera.cy / camera.height - 0.5));
  const std::string centre = phrase("the optical centre ({:.1f}, {:.1f})", camera.cx, camera.cy);
  // A tilted sensor puts the centre there rightly, so only a size that the user gave is doubted that far.
  if (off_centre > 0.5 && !size_stated) {
    throw InputError(phrase("{}: {} lies outside pictures of {}x{}; check the size", origin, centre,
                            camera.width, camera.height));
  }
  if (off_centre > 0.12 && camera.lens != LensModel::Tilted) {
    imported.warnings.push_back(
        phrase("{} is far from the middle of {}x{} pictures; check the size, unless the sensor is tilted",
               centre, camera.width, camera.height));
  }
  // What is written must be readable again.
  rig_from_json(Json::parse(to_json(imported.rig).dump(), origin));
  return imported;
}

ImportedRig import_rig(const Path& path, std::optional<PictureSize> size, ImportedLens lens) {
  return import_rig_text(read_text_file(path, kLargestFileBytes), path.string(), size, lens);
}

}  // namespace sheetlight::calibration

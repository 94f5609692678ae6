#include "calibration/exchange/import.hpp"

#include <cmath>

#include "calibration/exchange/document.hpp"
#include "calibration/exchange/fabscan.hpp"
#include "calibration/exchange/intrinsics.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::size_t kLargestFileBytes = std::size_t{32} << 20;

ImportedRig read_document(std::string_view text, const std::string& origin, std::optional<PictureSize> size) {
  const Field document = parse_document(text, origin);
  if (const Field* format = document.child({"format"}); format && format->text == "sheetlight-rig") {
    return {rig_from_json(Json::parse(text, origin)), {}};
  }
  if (is_fabscan(document)) return import_fabscan(document, origin, size);
  ImportedRig imported;
  Camera& camera = imported.rig.camera;
  camera = find_intrinsics(document, origin, imported.warnings);
  if (const auto stated = find_picture_size(document, origin)) {
    camera.width = stated->width;
    camera.height = stated->height;
  }
  return imported;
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

ImportedRig import_rig_text(std::string_view text, const std::string& origin,
                            std::optional<PictureSize> size) {
  if (text.size() > kLargestFileBytes)
    throw InputError(phrase("{} is too large for a calibration; check the path", origin));
  ImportedRig imported = read_document(text, origin, size);
  Camera& camera = imported.rig.camera;
  const bool size_stated = camera.width > 0;
  settle_size(camera, origin, size);

  const double off_centre =
      std::max(std::abs(camera.cx / camera.width - 0.5), std::abs(camera.cy / camera.height - 0.5));
  const std::string centre = phrase("the optical centre ({:.1f}, {:.1f})", camera.cx, camera.cy);
  // A tilted sensor puts the centre there rightly, so only a size that the user gave is doubted that far.
  if (off_centre > 0.5 && !size_stated) {
    throw InputError(phrase("{}: {} lies outside pictures of {}x{}; check the size", origin, centre,
                            camera.width, camera.height));
  }
  if (off_centre > 0.12) {
    imported.warnings.push_back(
        phrase("{} is far from the middle of {}x{} pictures; check the size, unless the sensor is tilted",
               centre, camera.width, camera.height));
  }
  // What is written must be readable again.
  rig_from_json(Json::parse(to_json(imported.rig).dump(), origin));
  return imported;
}

ImportedRig import_rig(const Path& path, std::optional<PictureSize> size) {
  return import_rig_text(read_text_file(path, kLargestFileBytes), path.string(), size);
}

}  // namespace sheetlight::calibration

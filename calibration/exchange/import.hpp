#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/setting.hpp"
#include "core/geometry/rig.hpp"

namespace sheetlight::calibration {

struct PictureSize {
  int width = 0;
  int height = 0;

  bool operator==(const PictureSize&) const = default;
};

/// From "1920x1080". Throws UsageError("must be ...").
PictureSize parse_picture_size(std::string_view text);

/// The file does not say how large its pictures were, and no size was given.
class MissingPictureSize : public InputError {
 public:
  using InputError::InputError;
};

struct ImportedRig {
  Rig rig;
  std::vector<std::string> warnings;
};

/// Reads another program's calibration: OpenCV's YAML, XML and JSON, ROS camera_info, Kalibr, plain lists,
/// and FabScan's configuration with its lasers and table. The content decides, not the extension. `size` is
/// for files that state none, and must agree with one that does. Throws InputError or FileError.
ImportedRig import_rig(const Path& path, std::optional<PictureSize> size = {});
ImportedRig import_rig_text(std::string_view text, const std::string& origin,
                            std::optional<PictureSize> size = {});

}  // namespace sheetlight::calibration

namespace sheetlight::setting {
inline constexpr Setting kPictureSize{
    .name = "size",
    .label = Words("Picture size"),
    .help = Words("The size of the pictures, for a file that does not give it"),
    .shape = "WxH"};
}  // namespace sheetlight::setting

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
  std::string_view dialect;  ///< The program whose file it is, such as "Kalibr".
  /// It was read as a pinhole, but its four terms have no names and would suit a fisheye too.
  bool may_be_fisheye = false;
};

/// What the user knows of the lens, for a file that does not say.
enum class ImportedLens { AsStated, Pinhole, Fisheye };

/// Reads another program's calibration, in any dialect that docs/rig-tools.md lists. The content decides, not
/// the extension. `size` is for files that state none, and must agree with one that does. Throws InputError
/// or FileError.
ImportedRig import_rig(const Path& path, std::optional<PictureSize> size = {},
                       ImportedLens lens = ImportedLens::AsStated);
ImportedRig import_rig_text(std::string_view text, const std::string& origin,
                            std::optional<PictureSize> size = {}, ImportedLens lens = ImportedLens::AsStated);

}  // namespace sheetlight::calibration

namespace sheetlight::setting {
inline constexpr Setting kPictureSize{
    .name = "size",
    .label = Words("Picture size"),
    .help = Words("The size of the pictures, for a file that does not give it"),
    .shape = "WxH"};

inline constexpr SettingChoice kImportedLensChoices[]{
    {"auto", Words("As the file says")}, {"pinhole", Words("Pinhole")}, {"fisheye", Words("Fisheye")}};
inline constexpr Setting kImportedLens{
    .name = "lens",
    .label = Words("Lens model"),
    .help = Words("What four distortion terms mean, for a file that does not name its lens model"),
    .choices = kImportedLensChoices};
}  // namespace sheetlight::setting

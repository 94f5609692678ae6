#include "jobs/calibrate/rig_files.hpp"

#include "core/geometry/rig_file.hpp"

namespace sheetlight {

using calibration::CameraFormat;

Rig rig_to_replace(const Path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return {};
  if (read_text_file(path).find("sheetlight-rig") == std::string::npos) return {};
  return read_rig(path);
}

Rig read_rig_for_laser(const Path& path, int laser) {
  Json json = Json::read(path);
  if (!json.has("lasers") || laser < 0) return rig_from_json(json);
  Json lasers = Json::array();
  for (Json entry : json["lasers"].items()) {
    if (static_cast<int>(lasers.size()) == laser)
      entry.set("normal", Json::array({0, 1, 0})).set("distance_mm", 1).erase("bow");
    lasers.push(std::move(entry));
  }
  return rig_from_json(json.set("lasers", lasers));
}

CameraFormat write_camera(const Path& path, const Camera& camera, std::optional<CameraFormat> format,
                          std::string_view name) {
  const std::optional<CameraFormat> usual = calibration::camera_format_for(path);
  if (!format || (format == CameraFormat::OpenCvYaml && usual == CameraFormat::OpenCvXml)) format = usual;
  if (!format) {
    throw UsageError(phrase("{} does not end in .yml, .xml or .yaml", path.string()),
                     remedy("add {} or {}", SetTo{setting::kCameraFormat, "opencv"},
                            SetTo{setting::kCameraFormat, "ros"}));
  }
  write_file(path, calibration::export_camera(camera, *format, name));
  return *format;
}

calibration::Paper write_board(const Path& path, const calibration::Board& board,
                               const std::optional<calibration::Paper>& paper) {
  const calibration::BoardPrint print = calibration::print_board(board, paper);
  write_file(path, print.pdf);
  return print.paper;
}

}  // namespace sheetlight

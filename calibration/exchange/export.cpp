#include "calibration/exchange/export.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::calibration {
namespace {

/// Always with a decimal point, without which YAML 1.1 reads "1e-05" as text.
std::string real(double value) {
  std::string text = fmt::format("{}", value);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string matrix(CameraFormat format, std::string_view name, std::size_t rows,
                   const std::vector<double>& values) {
  std::string data;
  const std::string_view separator = format == CameraFormat::OpenCvXml ? " " : ", ";
  for (const double value : values) data.append(data.empty() ? "" : separator).append(real(value));
  const std::size_t columns = values.size() / rows;
  if (format == CameraFormat::OpenCvXml) {
    return fmt::format(
        "<{0} type_id=\"opencv-matrix\">\n  <rows>{1}</rows>\n  <cols>{2}</cols>\n  <dt>d</dt>\n"
        "  <data>{3}</data>\n</{0}>\n",
        name, rows, columns, data);
  }
  const bool ros = format == CameraFormat::Ros;
  return fmt::format("{}:{}\n  rows: {}\n  cols: {}\n{}  data: [{}]\n", name, ros ? "" : " !!opencv-matrix",
                     rows, columns, ros ? "" : "  dt: d\n", data);
}

std::string ros_name(std::string_view name) {
  std::string result(name.empty() ? "camera" : name);
  std::ranges::replace_if(
      result, [](char c) { return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9'); },
      '_');
  return result;
}

}  // namespace

std::optional<CameraFormat> camera_format_for(const Path& path) {
  const std::string extension = lower_extension(path);
  if (extension == ".yml") return CameraFormat::OpenCvYaml;
  if (extension == ".xml") return CameraFormat::OpenCvXml;
  if (extension == ".yaml") return CameraFormat::Ros;
  return std::nullopt;
}

std::string export_camera(const Camera& camera, CameraFormat format, std::string_view name) {
  const auto& k = camera.distortion;
  const bool rational = k[5] != 0 || k[6] != 0 || k[7] != 0;
  const bool fisheye = camera.lens == LensModel::Fisheye;
  std::vector<double> terms(k.begin(), k.begin() + (fisheye ? 4 : rational ? 8 : 5));
  if (camera.lens == LensModel::Tilted) {
    if (format == CameraFormat::Ros)
      throw InputError(phrase("ROS has no model for a tilted sensor; export it for OpenCV, as .yml or .xml"));
    terms.resize(12);  // the four thin-prism terms come first
    terms.insert(terms.end(), camera.tilt_rad.begin(), camera.tilt_rad.end());
  }
  const std::string intrinsics =
      matrix(format, "camera_matrix", 3, {camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1});
  std::string distortion = matrix(format, "distortion_coefficients", 1, terms);
  // As OpenCV's calibration tutorial marks it.
  if (fisheye && format == CameraFormat::OpenCvXml) distortion += "<fisheye_model>1</fisheye_model>\n";
  if (fisheye && format == CameraFormat::OpenCvYaml) distortion += "fisheye_model: 1\n";
  if (format == CameraFormat::OpenCvXml) {
    return fmt::format(
        "<?xml version=\"1.0\"?>\n<opencv_storage>\n<image_width>{}</image_width>\n"
        "<image_height>{}</image_height>\n{}{}</opencv_storage>\n",
        camera.width, camera.height, intrinsics, distortion);
  }
  const std::string size = fmt::format("image_width: {}\nimage_height: {}\n", camera.width, camera.height);
  if (format == CameraFormat::OpenCvYaml) return "%YAML:1.0\n---\n" + size + intrinsics + distortion;
  return fmt::format("{}camera_name: \"{}\"\n{}distortion_model: {}\n{}{}{}", size, ros_name(name),
                     intrinsics,
                     fisheye    ? "equidistant"
                     : rational ? "rational_polynomial"
                                : "plumb_bob",
                     distortion, matrix(format, "rectification_matrix", 3, {1, 0, 0, 0, 1, 0, 0, 0, 1}),
                     matrix(format, "projection_matrix", 3,
                            {camera.fx, 0, camera.cx, 0, 0, camera.fy, camera.cy, 0, 0, 0, 1, 0}));
}

}  // namespace sheetlight::calibration

// Camera files that are not YAML, XML or JSON.
#include <algorithm>
#include <span>

#include "calibration/exchange/dialects/terms.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::calibration {
namespace {

using TextLines = std::vector<std::string_view>;

/// Trimmed, and without those that are empty or start with `comment`.
TextLines content_lines(std::string_view text, char comment) {
  TextLines lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with(comment)) lines.push_back(trim(line));
  }
  return lines;
}

Field text_field(std::string_view name, std::string_view text) {
  return {std::string(name), std::string(text)};
}

/// The `count` lines under a heading of an ost.txt.
Field under_heading(const TextLines& lines, std::string_view heading, std::size_t count,
                    const std::string& origin) {
  const auto at = static_cast<std::size_t>(std::ranges::find(lines, heading) - lines.begin());
  if (at + count >= lines.size())
    throw InputError(phrase("{} has no whole \"{}\"; save the calibration again", origin, heading));
  Field field = text_field(heading, {});
  for (const std::string_view line : std::span(lines).subspan(at + 1, count))
    field.text.append(line).append(" ");
  return field;
}

/// The list or the string under a key of a Python dictionary. Empty when there is none.
Field python_value(std::string_view text, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const std::size_t at = text.find(quote + std::string(key) + quote);
    if (at == std::string_view::npos) continue;
    const std::size_t begin = text.find_first_of("[('\"", at + key.size() + 2);
    if (begin == std::string_view::npos) break;
    const std::string_view rest = text.substr(begin + 1);
    const std::string_view value = rest.substr(0, rest.find_first_of("])'\""));
    return text_field(
        key, text[begin] == '[' || text[begin] == '(' ? "[" + std::string(value) : std::string(value));
  }
  return text_field(key, {});
}

/// What a line such as "fc = [ 657.3 ; 657.7 ];" assigns. Empty when there is none.
Field assigned_value(const TextLines& lines, std::string_view name) {
  for (const std::string_view line : lines) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos && trim(line.substr(0, equals)) == name)
      return text_field(name, line.substr(equals + 1));
  }
  return text_field(name, {});
}

struct ColmapModel {
  std::string_view name;
  bool one_focal_length;
  std::size_t terms;
  bool fisheye;
};

/// Each has the first terms of OpenCV's pinhole or fisheye.
constexpr ColmapModel kColmapModels[] = {
    {"SIMPLE_PINHOLE", true, 0, false}, {"PINHOLE", false, 0, false},
    {"SIMPLE_RADIAL", true, 1, false},  {"RADIAL", true, 2, false},
    {"OPENCV", false, 4, false},        {"FULL_OPENCV", false, 8, false},
    {"OPENCV_FISHEYE", false, 4, true}, {"SIMPLE_RADIAL_FISHEYE", true, 1, true},
    {"RADIAL_FISHEYE", true, 2, true}};

}  // namespace

/// The ost.txt or .ini of ROS's calibrator, which does not name its lens model.
std::optional<ImportedRig> read_ost(const CameraFile& file) {
  const TextLines lines = content_lines(file.text, '#');
  if (std::ranges::count(lines, "[image]") == 0 || std::ranges::count(lines, "camera matrix") == 0)
    return std::nullopt;
  ImportedRig imported =
      from_camera_matrix(under_heading(lines, "camera matrix", 3, file.origin), file.origin);
  const std::vector<double> terms =
      numbers_of(under_heading(lines, "distortion", 1, file.origin), file.origin);
  set_pinhole_terms(imported.rig.camera, terms, "distortion", file.origin);
  imported.may_be_fisheye = terms.size() == 4;
  const Field width = under_heading(lines, "width", 1, file.origin);
  const Field height = under_heading(lines, "height", 1, file.origin);
  set_size(imported.rig.camera, &width, &height, file.origin);
  if (std::ranges::count(lines, "camera matrix") > 1)
    imported.warnings.push_back(first_camera_warning("left"));
  return imported;
}

/// cameras.txt: a line of number, model, width, height and parameters for each camera.
std::optional<ImportedRig> read_colmap(const CameraFile& file) {
  const TextLines lines = content_lines(file.text, '#');
  TextLines words = lines.empty() ? TextLines() : split(lines[0], ' ');
  std::erase(words, "");
  const auto is_model_letter = [](char c) { return (c >= 'A' && c <= 'Z') || c == '_'; };
  if (words.size() < 5 || !parse_integer(words[0]) || !std::ranges::all_of(words[1], is_model_letter))
    return std::nullopt;
  const ColmapModel* model = std::ranges::find(kColmapModels, words[1], &ColmapModel::name);
  if (model == std::end(kColmapModels)) {
    throw InputError(
        phrase("{}: COLMAP's model {} is none of OpenCV's; choose OPENCV or OPENCV_FISHEYE there",
               file.origin, words[1]));
  }
  const auto first = static_cast<std::size_t>(words[2].data() - lines[0].data());
  std::vector<double> values = numbers_of(text_field(words[1], lines[0].substr(first)), file.origin);
  if (model->one_focal_length && values.size() > 2) values.insert(values.begin() + 2, double{values[2]});
  if (values.size() != 6 + model->terms)
    throw InputError(phrase("{}: the {} camera has the wrong number of parameters", file.origin, words[1]));
  // COLMAP's pixels have their centres at halves.
  ImportedRig imported{
      .rig = {.camera = {.fx = values[2], .fy = values[3], .cx = values[4] - 0.5, .cy = values[5] - 0.5}}};
  set_size(imported.rig.camera, picture_size(values[0], values[1], file.origin));
  std::vector<double> terms(values.begin() + 6, values.end());
  terms.resize(8);
  (model->fisheye ? set_fisheye_terms : set_pinhole_terms)(imported.rig.camera, terms, words[1], file.origin);
  if (lines.size() > 1) imported.warnings.push_back(first_camera_warning(words[0]));
  return imported;
}

/// A .cameramodel, which is a Python dictionary.
std::optional<ImportedRig> read_mrcal(const CameraFile& file) {
  const std::string model = python_value(file.text, "lensmodel").text;
  if (!model.starts_with("LENSMODEL_")) return std::nullopt;
  if (model != "LENSMODEL_PINHOLE" && !model.starts_with("LENSMODEL_OPENCV")) {
    throw InputError(
        phrase("{}: mrcal's {} is none of OpenCV's models; convert it to LENSMODEL_OPENCV8 with "
               "mrcal-convert-lensmodel",
               file.origin, model));
  }
  const std::vector<double> values = numbers_of(python_value(file.text, "intrinsics"), file.origin);
  if (values.size() < 4)
    throw InputError(phrase("{} has no whole intrinsics; save the model again", file.origin));
  ImportedRig imported{
      .rig = {.camera = {.fx = values[0], .fy = values[1], .cx = values[2], .cy = values[3]}}};
  set_pinhole_terms(imported.rig.camera, {values.begin() + 4, values.end()}, model, file.origin);
  if (const auto size = numbers_of(python_value(file.text, "imagersize"), file.origin); size.size() == 2)
    set_size(imported.rig.camera, picture_size(size[0], size[1], file.origin));
  return imported;
}

/// Calib_Results.m of Bouguet's toolbox. Unlike MATLAB's own, it counts pixels from 0.
std::optional<ImportedRig> read_bouguet(const CameraFile& file) {
  const TextLines lines = content_lines(file.text, '%');
  const auto value = [&](std::string_view name) {
    return numbers_of(assigned_value(lines, name), file.origin);
  };
  const std::vector<double> focal = value("fc");
  const std::vector<double> centre = value("cc");
  if (focal.size() != 2 || centre.size() != 2) return std::nullopt;
  ImportedRig imported{.rig = {.camera = {.fx = focal[0], .fy = focal[1], .cx = centre[0], .cy = centre[1]}}};
  set_pinhole_terms(imported.rig.camera, value("kc"), "kc", file.origin);
  if (const auto skew = value("alpha_c"); skew.size() == 1 && skew[0] != 0)
    imported.warnings.push_back(phrase("the skew of {} is left out", skew[0] * focal[0]));
  if (const auto width = value("nx"), height = value("ny"); width.size() == 1 && height.size() == 1)
    set_size(imported.rig.camera, picture_size(width[0], height[0], file.origin));
  return imported;
}

void refuse_closed_formats(const CameraFile& file) {
  if (file.text.find("ParGroup:") != std::string_view::npos) {
    throw InputError(phrase("{} holds HALCON's camera parameters, whose lens models are not OpenCV's; run {}",
                            file.origin, task::kCalibrateCamera));
  }
  if (file.text.starts_with("MATLAB ") && file.text.find("MAT-file") != std::string_view::npos) {
    throw InputError(
        phrase("{} is a MAT-file; save jsonencode(toStruct(params)) as text in MATLAB, and import that",
               file.origin));
  }
}

}  // namespace sheetlight::calibration

#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "acquisition/camera/camera_control.hpp"
#include "core/pictures/codec_module.hpp"

namespace sheetlight {

/// Gives a webcam its settings each time that it is opened, and puts back the controls that it keeps.
class WebcamControls {
 public:
  /// Throws UsageError for a feature that a webcam does not have.
  WebcamControls(std::string name, CameraSettings settings);

  /// Returns warnings.
  std::vector<std::string> apply(VideoReader& reader);
  /// Before that reader is closed.
  void restore(VideoReader& reader);

 private:
  using Property = VideoReader::Property;

  /// Whether the size and the rate are as asked.
  bool set_stream(VideoReader& reader, const std::optional<std::string>& format) const;
  void set_control(VideoReader& reader, Property property, double value);
  void hold_focus(VideoReader& reader, std::vector<std::string>& warnings);

  std::string name_;
  CameraSettings settings_;
  std::optional<std::string> format_;
  std::optional<double> width_px_;
  std::optional<double> height_px_;
  std::optional<double> focus_;
  std::optional<double> held_focus_;  ///< Where autofocus stood at the first opening.
  std::vector<std::pair<Property, double>> found_;
};

}  // namespace sheetlight

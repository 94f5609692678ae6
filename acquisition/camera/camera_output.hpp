#pragma once

#include <string>

#include "acquisition/camera/camera_control.hpp"

namespace sheetlight {

/// One of a camera's digital outputs, driven by the program. For one thread. Its calls talk to the camera,
/// and throw what CameraControl does.
class CameraOutput {
 public:
  /// Makes `line` an output, and sets it low. It is named as the camera names it, in any case: "Line2", or
  /// "SyncOut1" on Allied Vision's. `camera` must outlive this.
  CameraOutput(CameraControl& camera, const std::string& line);
  CameraOutput(const CameraOutput&) = delete;
  CameraOutput& operator=(const CameraOutput&) = delete;
  /// Sets it low, if the camera still answers.
  ~CameraOutput();

  void set(bool high);

 private:
  void take_user_output(const std::string& line);
  void take_sync_output(const std::string& line);

  CameraControl& camera_;
  std::string feature_;
  std::string high_value_;
  std::string low_value_;
  bool high_ = false;
};

}  // namespace sheetlight

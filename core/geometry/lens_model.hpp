#pragma once

#include <cstdint>

namespace sheetlight {

enum class LensModel : std::uint8_t {
  Pinhole,  ///< With OpenCV's radial and tangential distortion.
  Tilted,   ///< The same, on a sensor that is not square to the lens's axis (Scheimpflug).
  Fisheye,  ///< Kannala and Brandt's: OpenCV's fisheye, and the "equidistant" of Kalibr and ROS.
};

}  // namespace sheetlight

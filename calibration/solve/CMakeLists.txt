find_package(Ceres REQUIRED)

sheetlight_library(sheetlight_calibration FOLDERS . bundle
  PUBLIC sheetlight_boards
  PRIVATE sheetlight_pictures Ceres::ceres opencv_core opencv_calib3d)

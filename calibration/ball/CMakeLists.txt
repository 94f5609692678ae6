find_package(Ceres REQUIRED)

sheetlight_library(sheetlight_ball FOLDERS .
  PUBLIC sheetlight_calibration PRIVATE sheetlight_fitting Ceres::ceres)

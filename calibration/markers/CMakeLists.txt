find_package(Ceres REQUIRED)

# Scans find markers too, and do without the solver.
sheetlight_library(sheetlight_marker_finder SOURCES find_markers.cpp marker_edges.cpp
  PUBLIC sheetlight_base PRIVATE sheetlight_boards opencv_core opencv_imgproc opencv_aruco)
sheetlight_library(sheetlight_markers SOURCES solve_markers.cpp
  PUBLIC sheetlight_calibration sheetlight_marker_finder PRIVATE Ceres::ceres opencv_core opencv_calib3d)

sheetlight_library(sheetlight_boards FOLDERS . search stripe
  PUBLIC sheetlight_kernels
  PRIVATE sheetlight_vision opencv_core opencv_imgproc opencv_calib3d opencv_aruco)

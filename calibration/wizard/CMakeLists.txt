sheetlight_library(sheetlight_wizard GLUE FOLDERS .
  PUBLIC sheetlight_kernels sheetlight_calibration
  PRIVATE sheetlight_vision sheetlight_measure)

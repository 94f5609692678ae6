sheetlight_library(sheetlight_calibrate_job GLUE FOLDERS .
  PUBLIC sheetlight_calibration sheetlight_exchange sheetlight_print
  PRIVATE sheetlight_pictures)

sheetlight_library(sheetlight_calibrate_job GLUE FOLDERS .
  PUBLIC sheetlight_ball sheetlight_calibration sheetlight_exchange sheetlight_heights sheetlight_markers sheetlight_print sheetlight_refine sheetlight_scan_job
         sheetlight_wizard
  PRIVATE sheetlight_pictures)

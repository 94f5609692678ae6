sheetlight_library(sheetlight_inspect_job GLUE FOLDERS . PUBLIC sheetlight_inspect sheetlight_prepare
  PRIVATE sheetlight_calibration)

sheetlight_library(sheetlight_sources GLUE FOLDERS .
  PUBLIC sheetlight_camera sheetlight_pictures
  PRIVATE sheetlight_recording sheetlight_simulator)

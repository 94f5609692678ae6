sheetlight_library(sheetlight_scan_job GLUE FOLDERS .
  PUBLIC sheetlight_backends sheetlight_recording sheetlight_sources sheetlight_stage
  PRIVATE sheetlight_filters)

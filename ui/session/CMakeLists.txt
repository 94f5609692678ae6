sheetlight_library(sheetlight_ui_session GLUE FOLDERS .
  PUBLIC sheetlight_ui_document sheetlight_scan_job
  PRIVATE sheetlight_cloud )

sheetlight_library(sheetlight_ui_profile GLUE FOLDERS .
  PUBLIC sheetlight_ui_widgets sheetlight_inspect sheetlight_profile_job
  PRIVATE sheetlight_ui_document)

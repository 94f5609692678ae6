sheetlight_library(sheetlight_ui_window GLUE FOLDERS .
  PUBLIC sheetlight_ui_pages sheetlight_ui_inspect
  PRIVATE sheetlight_prepare sheetlight_ui_wizard)

sheetlight_library(sheetlight_ui_run GLUE FOLDERS .
  PUBLIC sheetlight_plc sheetlight_ui_session sheetlight_ui_widgets
  PRIVATE sheetlight_ui_inspect sheetlight_ui_statistics)

sheetlight_library(sheetlight_ui_wizard GLUE FOLDERS . flow panels panels/parts
  PUBLIC sheetlight_ui_widgets sheetlight_wizard
  PRIVATE sheetlight_calibrate_job sheetlight_simulator)

sheetlight_library(sheetlight_ui_pages GLUE FOLDERS . connect scan
  PUBLIC sheetlight_ui_session sheetlight_ui_view
  PRIVATE sheetlight_ui_profile sheetlight_cloud sheetlight_filters sheetlight_pictures)

sheetlight_library(sheetlight_ui_document GLUE FOLDERS . PUBLIC sheetlight_ui_widgets)

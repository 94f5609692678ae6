sheetlight_library(sheetlight_cloud FOLDERS . formats PUBLIC sheetlight_base PRIVATE sheetlight_pictures)

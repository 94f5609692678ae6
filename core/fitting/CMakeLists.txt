sheetlight_library(sheetlight_fitting FOLDERS . PUBLIC sheetlight_base)

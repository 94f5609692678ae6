sheetlight_library(sheetlight_statistics FOLDERS . PUBLIC sheetlight_base)

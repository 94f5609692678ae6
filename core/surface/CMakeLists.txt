sheetlight_library(sheetlight_surface FOLDERS . points PUBLIC sheetlight_cloud)

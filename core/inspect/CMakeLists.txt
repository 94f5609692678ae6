sheetlight_library(sheetlight_inspect FOLDERS . records
  PUBLIC sheetlight_measure
  PRIVATE sheetlight_pictures sheetlight_surface)

sheetlight_library(sheetlight_inspect HOT FOLDERS . records
  PUBLIC sheetlight_measure
  PRIVATE sheetlight_pictures sheetlight_surface)

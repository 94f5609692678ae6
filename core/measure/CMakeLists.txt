sheetlight_library(sheetlight_measure FOLDERS . compare fitting holes PUBLIC sheetlight_kernels PRIVATE sheetlight_surface)

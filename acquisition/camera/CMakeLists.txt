sheetlight_library(sheetlight_camera FOLDERS . PUBLIC sheetlight_kernels)

sheetlight_library(sheetlight_measure FOLDERS . fitting PUBLIC sheetlight_kernels)

sheetlight_library(sheetlight_simulator FOLDERS . render PUBLIC sheetlight_kernels)

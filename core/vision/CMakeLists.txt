sheetlight_library(sheetlight_vision FOLDERS . circles orb pixels PUBLIC sheetlight_kernels PRIVATE hwy::hwy)

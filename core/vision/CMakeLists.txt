sheetlight_library(sheetlight_vision FOLDERS . circles orb pixels PUBLIC sheetlight_base PRIVATE hwy::hwy)

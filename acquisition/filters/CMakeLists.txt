sheetlight_library(sheetlight_filters FOLDERS . motion PUBLIC sheetlight_kernels)

sheetlight_library(sheetlight_setup GLUE FOLDERS . PUBLIC sheetlight_kernels PRIVATE sheetlight_pictures)

sheetlight_library(sheetlight_print GLUE FOLDERS . PUBLIC sheetlight_kernels sheetlight_boards)

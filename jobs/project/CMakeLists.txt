sheetlight_library(sheetlight_project GLUE FOLDERS . PUBLIC sheetlight_kernels PRIVATE sheetlight_cloud)

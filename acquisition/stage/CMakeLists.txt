sheetlight_library(sheetlight_stage GLUE FOLDERS . controller drive PUBLIC sheetlight_kernels)

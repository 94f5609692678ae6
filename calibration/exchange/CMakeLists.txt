find_package(yaml-cpp REQUIRED)
find_package(EXPAT REQUIRED)

sheetlight_library(sheetlight_exchange GLUE FOLDERS . dialects
  PUBLIC sheetlight_kernels
  PRIVATE yaml-cpp EXPAT::EXPAT opencv_core)

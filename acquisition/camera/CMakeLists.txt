pkg_check_modules(Aravis REQUIRED IMPORTED_TARGET aravis-0.8 gio-2.0)

sheetlight_library(sheetlight_camera GLUE FOLDERS . aravis
  PUBLIC sheetlight_kernels
  PRIVATE PkgConfig::Aravis ${CMAKE_DL_LIBS})

sheetlight_library(sheetlight_loopback_camera FOLDERS loopback PUBLIC sheetlight_simulator
  PRIVATE sheetlight_camera PkgConfig::Aravis)

# `scan` takes these options too.
sheetlight_library(sheetlight_stage_arguments GLUE SOURCES stage_arguments.cpp stage_arguments.hpp
  PUBLIC sheetlight_cli sheetlight_stage)

sheetlight_subfolders()

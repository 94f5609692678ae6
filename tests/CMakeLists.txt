find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

sheetlight_library(sheetlight_test_support GLUE FOLDERS support PUBLIC sheetlight_kernels GTest::gtest rapidcheck)
set_source_files_properties(support/files.cpp support/program.cpp PROPERTIES COMPILE_DEFINITIONS
  "SHEETLIGHT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";SHEETLIGHT_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

sheetlight_subfolders()

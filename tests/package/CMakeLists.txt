sheetlight_tests(package_tests FOLDERS . PRIVATE sheetlight_public sheetlight_pictures)
add_dependencies(package_tests product)
set_source_files_properties(package_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "SHEETLIGHT_PYTHON=\"${Python_EXECUTABLE}\";SHEETLIGHT_CMAKE=\"${CMAKE_COMMAND}\";SHEETLIGHT_BUILD_DIR=\"${PROJECT_BINARY_DIR}\";SHEETLIGHT_SANITIZE=\"${SHEETLIGHT_SANITIZE}\"")

# The library for integrators. Its headers are installed, so they name nothing but the standard library.
add_library(sheetlight_public SHARED gauge.cpp library.cpp)
target_sources(sheetlight_public PUBLIC FILE_SET HEADERS BASE_DIRS .
  FILES sheetlight/frame.hpp sheetlight/gauge.hpp sheetlight/line_scanner.hpp sheetlight/picture_file.hpp)
target_compile_features(sheetlight_public INTERFACE cxx_std_17)
target_link_libraries(sheetlight_public PRIVATE sheetlight_backends sheetlight_inspect_job sheetlight_pictures)
target_link_options(sheetlight_public PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(sheetlight_public PROPERTIES
  OUTPUT_NAME sheetlight EXPORT_NAME Sheetlight VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_subdirectory(python)

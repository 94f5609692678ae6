find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

sheetlight_library(sheetlight_pictures FOLDERS .
  PUBLIC sheetlight_base
  PRIVATE JPEG::JPEG PNG::PNG ${CMAKE_DL_LIBS})

# OpenCV's codecs bring over a hundred libraries with them, so they are loaded only when a file needs them.
add_library(sheetlight_codecs MODULE)
sheetlight_populate(sheetlight_codecs GLUE FOLDERS opencv
  PRIVATE opencv_core opencv_imgproc opencv_imgcodecs opencv_videoio)
set_target_properties(sheetlight_codecs PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sheetlight)
add_dependencies(sheetlight_pictures sheetlight_codecs)
install(TARGETS sheetlight_codecs LIBRARY DESTINATION lib/sheetlight)

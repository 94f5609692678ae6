# Every icon in the folder is built in.
set(artwork_folder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB artwork CONFIGURE_DEPENDS RELATIVE ${artwork_folder} ${artwork_folder}/*.svg ${artwork_folder}/icons/*.svg)
list(TRANSFORM artwork REPLACE ".+" "<file alias=\"\\0\">${artwork_folder}/\\0</file>")
list(JOIN artwork "\n" artwork)
file(CONFIGURE OUTPUT resources.qrc CONTENT "<RCC><qresource>\n${artwork}\n</qresource></RCC>\n")
qt6_add_resources(resources ${CMAKE_CURRENT_BINARY_DIR}/resources.qrc)
sheetlight_library(sheetlight_ui_widgets GLUE FOLDERS . style SOURCES ${resources}
  PUBLIC sheetlight_kernels Qt6::Widgets
  PRIVATE Qt6::Svg)

qt6_add_resources(resources ${PROJECT_SOURCE_DIR}/resources/resources.qrc)
sheetlight_library(sheetlight_ui_widgets GLUE FOLDERS . style SOURCES ${resources}
  PUBLIC sheetlight_kernels Qt6::Widgets
  PRIVATE Qt6::Svg)

# VTK's Qt module is left out on purpose: Debian builds it on Qt 5.
find_package(VTK 9.1 REQUIRED COMPONENTS CommonCore CommonDataModel RenderingCore RenderingOpenGL2)

sheetlight_library(sheetlight_ui_view GLUE FOLDERS . drawing
  PUBLIC sheetlight_ui_widgets
  PRIVATE Qt6::OpenGLWidgets VTK::CommonCore VTK::CommonDataModel VTK::RenderingCore VTK::RenderingOpenGL2)
# These touch every point.
set_source_files_properties(point_layer.cpp picking.cpp opening.cpp lasso.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets OpenGLWidgets Svg)
set(CMAKE_AUTOMOC ON)

sheetlight_subfolders()

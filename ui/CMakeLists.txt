find_package(Qt6 6.2 REQUIRED COMPONENTS Widgets OpenGLWidgets Svg)
set(CMAKE_AUTOMOC ON)

sheetlight_subfolders()

sheetlight_library(sheetlight_camera_arguments GLUE SOURCES camera_arguments.cpp camera_arguments.hpp
  PUBLIC sheetlight_cli sheetlight_sources)

sheetlight_commands(camera_commands sheetlight_camera_arguments sheetlight_loopback_camera sheetlight_simulator
                    $<TARGET_NAME_IF_EXISTS:sheetlight_cuda_runtime>)
# The library above compiles this file.
get_target_property(command_sources camera_commands SOURCES)
list(FILTER command_sources EXCLUDE REGEX "camera_arguments")
set_target_properties(camera_commands PROPERTIES SOURCES "${command_sources}")

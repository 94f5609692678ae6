find_package(CLI11 REQUIRED)

sheetlight_library(sheetlight_cli GLUE FOLDERS cli PUBLIC sheetlight_scan_job PRIVATE CLI11::CLI11)
target_compile_definitions(sheetlight_cli PRIVATE SHEETLIGHT_VERSION="${PROJECT_VERSION}")

sheetlight_program(sheetlight GLUE SOURCES main.cpp PRIVATE sheetlight_cli)

# A family of commands, one file each. They are objects, so that the linker keeps their registrations.
function(sheetlight_commands target)
  add_library(${target} OBJECT)
  sheetlight_populate(${target} GLUE FOLDERS . PRIVATE sheetlight_cli ${ARGN})
  target_link_libraries(sheetlight PRIVATE ${target})
endfunction()

sheetlight_subfolders()

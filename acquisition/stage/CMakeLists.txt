sheetlight_library(sheetlight_stage GLUE FOLDERS . controller drive simulated PUBLIC sheetlight_kernels)
# The kernel's terminal header, which allows any baud rate, cannot stand beside the C library's.
set_source_files_properties(controller/serial_port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Started for each open stage. It switches the lasers off when the program dies.
sheetlight_program(laser-watch GLUE FOLDERS watcher)
set_target_properties(laser-watch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sheetlight)
add_dependencies(sheetlight_stage laser-watch)
install(TARGETS laser-watch RUNTIME DESTINATION lib/sheetlight)

sheetlight_library(sheetlight_stage GLUE FOLDERS . controller drive PUBLIC sheetlight_kernels)
# The kernel's terminal header, which allows any baud rate, cannot stand beside the C library's.
set_source_files_properties(controller/serial_port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

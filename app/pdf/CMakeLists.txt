find_package(Qt6 6.4 REQUIRED COMPONENTS Gui Svg)

# Sets a report as PDF. It is a program of its own, so that the commands and the library need not load Qt.
sheetlight_program(sheetlight-pdf GLUE FOLDERS . PRIVATE sheetlight_base Qt6::Gui Qt6::Svg)
set_target_properties(sheetlight-pdf PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sheetlight)
add_dependencies(sheetlight_inspect_job sheetlight-pdf)
install(TARGETS sheetlight-pdf RUNTIME DESTINATION lib/sheetlight)

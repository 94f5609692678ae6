find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

sheetlight_program(sheetlight-gui GLUE FOLDERS . PRIVATE sheetlight_cli sheetlight_cloud sheetlight_ui_window)
target_compile_definitions(sheetlight-gui PRIVATE SHEETLIGHT_VERSION="${PROJECT_VERSION}")

find_package(Qt6 REQUIRED COMPONENTS Test Widgets)

sheetlight_tests(statistics_tests FOLDERS . PRIVATE sheetlight_statistics)
add_dependencies(statistics_tests sheetlight)
sheetlight_tests(statistics_panel_tests FOLDERS panel PRIVATE sheetlight_ui_statistics Qt6::Test PROPERTIES LABELS gui)

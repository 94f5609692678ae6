sheetlight_tests(inspect_tests FOLDERS . PRIVATE sheetlight_inspect_job sheetlight_cloud sheetlight_simulator sheetlight_vision)
add_dependencies(inspect_tests sheetlight)
sheetlight_tests(verdict_tests FOLDERS verdicts PRIVATE sheetlight_inspect_job sheetlight_scan)

find_package(Qt6 REQUIRED COMPONENTS Test Widgets)
sheetlight_program(inspect_panel_tests GLUE FOLDERS panel
  PRIVATE sheetlight_ui_inspect sheetlight_ui_document sheetlight_ui_view sheetlight_inspect sheetlight_simulator
          sheetlight_test_support GTest::gtest_main Qt6::Test)
add_dependencies(inspect_panel_tests sheetlight)
set_target_properties(inspect_panel_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME Gui.InspectPanel COMMAND ${PROJECT_SOURCE_DIR}/scripts/with-display $<TARGET_FILE:inspect_panel_tests>)
set_tests_properties(Gui.InspectPanel PROPERTIES LABELS gui TIMEOUT 900)

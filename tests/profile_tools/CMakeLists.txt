sheetlight_tests(profile_tool_tests FOLDERS . PRIVATE sheetlight_profile_job sheetlight_simulator)
sheetlight_tests(profile_plan_tests FOLDERS scans PRIVATE sheetlight_inspect)
add_dependencies(profile_plan_tests sheetlight)

find_package(Qt6 REQUIRED COMPONENTS Test Widgets)
sheetlight_program(profile_window_tests GLUE FOLDERS window
  PRIVATE sheetlight_ui_inspect sheetlight_ui_profile sheetlight_ui_document sheetlight_ui_view sheetlight_simulator
          sheetlight_test_support GTest::gtest_main Qt6::Test)
set_target_properties(profile_window_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME Gui.ProfileTools COMMAND ${PROJECT_SOURCE_DIR}/scripts/with-display $<TARGET_FILE:profile_window_tests>)
set_tests_properties(Gui.ProfileTools PROPERTIES LABELS gui TIMEOUT 900)

find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

sheetlight_program(gui_tests GLUE FOLDERS .
  PRIVATE sheetlight_ui_window sheetlight_ui_wizard sheetlight_cloud sheetlight_loopback_camera sheetlight_recording
          sheetlight_test_support Qt6::Test)
set_target_properties(gui_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(gui_tests sheetlight-gui)

# An entry for each suite, since each starts an X server of its own. The last takes whatever is left.
set(suites Job Camera Project Program Run ScanPage)
list(JOIN suites "Gui.*:" named)
foreach(suite IN LISTS suites ITEMS Rest)
  set(filter "${suite}Gui.*")
  if(suite STREQUAL Rest)
    set(filter "-${named}Gui.*")
  endif()
  add_test(NAME Gui.${suite} COMMAND ${PROJECT_SOURCE_DIR}/scripts/with-display $<TARGET_FILE:gui_tests> --gtest_filter=${filter})
  set_tests_properties(Gui.${suite} PROPERTIES LABELS gui TIMEOUT 900)
endforeach()
set_tests_properties(Gui.Camera PROPERTIES RESOURCE_LOCK loopback_camera)

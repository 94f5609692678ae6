find_package(Qt6 6.2 REQUIRED COMPONENTS Test Widgets)

sheetlight_tests(wizard_tests FOLDERS .
  PRIVATE sheetlight_ui_wizard sheetlight_exchange sheetlight_pictures sheetlight_scan_job sheetlight_simulator
          sheetlight_stage sheetlight_test_studio Qt6::Test
  PROPERTIES LABELS gui)

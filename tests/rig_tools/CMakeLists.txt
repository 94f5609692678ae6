sheetlight_tests(rig_tools_tests FOLDERS .
  PRIVATE sheetlight_exchange sheetlight_print sheetlight_refine sheetlight_wizard sheetlight_simulator
          sheetlight_pictures sheetlight_scan_job sheetlight_test_studio opencv_core opencv_calib3d)
add_dependencies(rig_tools_tests sheetlight)

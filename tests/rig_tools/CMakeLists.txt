sheetlight_tests(rig_tools_tests FOLDERS . PRIVATE sheetlight_exchange opencv_core)

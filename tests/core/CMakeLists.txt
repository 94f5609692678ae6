sheetlight_tests(core_tests FOLDERS .)

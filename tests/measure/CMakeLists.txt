sheetlight_tests(measure_tests FOLDERS . PRIVATE sheetlight_measure sheetlight_vision)

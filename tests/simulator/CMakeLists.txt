sheetlight_tests(simulator_tests FOLDERS . PRIVATE sheetlight_simulator)

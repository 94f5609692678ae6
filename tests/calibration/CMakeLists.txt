# The benchmarks use the studio too.
sheetlight_library(sheetlight_test_studio GLUE FOLDERS studio
  PUBLIC sheetlight_calibration sheetlight_simulator PRIVATE sheetlight_measure opencv_core opencv_aruco)

sheetlight_tests(calibration_tests FOLDERS . PRIVATE sheetlight_test_studio sheetlight_pictures opencv_core)
add_dependencies(calibration_tests sheetlight)

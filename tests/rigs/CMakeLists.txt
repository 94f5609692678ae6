# The benchmarks use the kinds too.
sheetlight_library(sheetlight_test_rig_kinds GLUE FOLDERS kinds
  PUBLIC sheetlight_test_studio PRIVATE sheetlight_calibrate_job sheetlight_measure)

sheetlight_tests(rigs_tests FOLDERS .
  PRIVATE sheetlight_calibrate_job sheetlight_measure sheetlight_pictures sheetlight_test_rig_kinds opencv_calib3d)

sheetlight_library(sheetlight_heights GLUE FOLDERS . PUBLIC sheetlight_calibration)

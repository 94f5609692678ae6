sheetlight_library(sheetlight_scan_job GLUE FOLDERS . PUBLIC sheetlight_kernels sheetlight_stage
                   PRIVATE sheetlight_filters sheetlight_pictures sheetlight_recording)

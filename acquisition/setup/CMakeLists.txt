sheetlight_library(sheetlight_setup GLUE FOLDERS . PUBLIC sheetlight_kernels sheetlight_stage
                   PRIVATE sheetlight_filters sheetlight_pictures sheetlight_recording)

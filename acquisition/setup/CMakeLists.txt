sheetlight_library(sheetlight_setup GLUE FOLDERS . PUBLIC sheetlight_kernels
                   PRIVATE sheetlight_filters sheetlight_pictures sheetlight_recording)

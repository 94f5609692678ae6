sheetlight_library(sheetlight_prepare GLUE FOLDERS . PUBLIC sheetlight_surface sheetlight_project
                   PRIVATE sheetlight_measure)

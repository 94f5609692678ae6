# `scan` takes these options too.
sheetlight_library(sheetlight_camera_arguments GLUE FOLDERS . PUBLIC sheetlight_cli sheetlight_sources)

sheetlight_subfolders()

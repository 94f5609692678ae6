# `scan` takes these options too.
sheetlight_library(sheetlight_stage_arguments GLUE FOLDERS . PUBLIC sheetlight_cli sheetlight_stage)

sheetlight_subfolders()

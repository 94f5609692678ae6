pkg_check_modules(LZF REQUIRED liblzf)

sheetlight_library(sheetlight_cloud FOLDERS . formats PUBLIC sheetlight_base PRIVATE sheetlight_pictures ${LZF_LINK_LIBRARIES})

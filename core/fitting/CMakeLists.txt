pkg_check_modules(CLP REQUIRED clp)
sheetlight_library(sheetlight_fitting HOT FOLDERS . PUBLIC sheetlight_base PRIVATE Clp)
target_include_directories(sheetlight_fitting SYSTEM PRIVATE ${CLP_INCLUDE_DIRS})

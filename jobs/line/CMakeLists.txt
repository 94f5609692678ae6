find_package(SQLite3 REQUIRED)
pkg_check_modules(MODBUS REQUIRED IMPORTED_TARGET libmodbus)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)

sheetlight_library(sheetlight_part_cutter FOLDERS cutting PUBLIC sheetlight_kernels)
sheetlight_library(sheetlight_line GLUE FOLDERS . history
  PUBLIC sheetlight_inspect_job sheetlight_part_cutter sheetlight_scan_job
  PRIVATE PkgConfig::SODIUM SQLite::SQLite3)
sheetlight_library(sheetlight_plc GLUE FOLDERS plc PUBLIC sheetlight_line PRIVATE PkgConfig::MODBUS)

find_package(ZLIB REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

sheetlight_library(sheetlight_recording FOLDERS . PUBLIC sheetlight_kernels PRIVATE PkgConfig::ZSTD ZLIB::ZLIB)

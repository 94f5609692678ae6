find_package(JPEG REQUIRED)

sheetlight_tests(sources_tests FOLDERS . PRIVATE sheetlight_sources JPEG::JPEG)

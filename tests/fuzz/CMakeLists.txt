# Replays the seeds and past findings through the fuzzer's checks. scripts/fuzz builds the fuzzer itself.
find_package(ZLIB REQUIRED)

set(parser_libraries
  sheetlight_calibration sheetlight_cloud sheetlight_exchange sheetlight_inspect sheetlight_pictures
  sheetlight_plc sheetlight_recording sheetlight_scan_job sheetlight_stage sheetlight_statistics sheetlight_project
  ZLIB::ZLIB)
sheetlight_tests(fuzz_tests FOLDERS . PRIVATE ${parser_libraries})

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_subdirectory(libfuzzer)
endif()

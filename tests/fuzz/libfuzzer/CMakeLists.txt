# scripts/fuzz builds this with Clang, in a build whose libraries all carry libFuzzer's instrumentation.
sheetlight_program(sheetlight-fuzz SOURCES main.cpp ../parsers.cpp PRIVATE ${parser_libraries})
target_link_options(sheetlight-fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(sheetlight-fuzz PROPERTIES EXCLUDE_FROM_ALL ON)

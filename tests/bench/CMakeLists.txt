find_package(CLI11 REQUIRED)

add_library(sheetlight_bench_main OBJECT)
sheetlight_populate(sheetlight_bench_main GLUE FOLDERS . PUBLIC sheetlight_backends PRIVATE CLI11::CLI11)
add_executable(sheetlight-bench)
target_link_libraries(sheetlight-bench PRIVATE sheetlight_bench_main)

# A family of benchmarks. It joins sheetlight-bench, and bench-FAMILY builds it alone.
function(sheetlight_benchmarks family)
  add_library(benchmarks_${family} OBJECT)
  sheetlight_populate(benchmarks_${family} FOLDERS . PRIVATE sheetlight_backends ${ARGN})
  target_link_libraries(sheetlight-bench PRIVATE benchmarks_${family})
  add_executable(bench-${family} EXCLUDE_FROM_ALL)
  target_link_libraries(bench-${family} PRIVATE sheetlight_bench_main benchmarks_${family})
endfunction()

sheetlight_subfolders()

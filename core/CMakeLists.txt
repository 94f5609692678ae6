# The light part of core: all that gpu and the benchmarks need.
sheetlight_library(sheetlight_kernels
  FOLDERS base geometry image profile profile/cpu scan
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE hwy::hwy sheetlight_vision)

# Without fused multiply-add the CPU's points equal the GPU's to the bit. The tile loops rely on the vectoriser.
target_compile_options(sheetlight_kernels PRIVATE -ffp-contract=off)
file(GLOB tile_sources profile/cpu/*.cpp)
set_source_files_properties(${tile_sources} PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

sheetlight_subfolders()

# The light part of core: all that gpu and the benchmarks need.
sheetlight_library(sheetlight_kernels
  FOLDERS base geometry image profile scan
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE hwy::hwy)

sheetlight_subfolders()

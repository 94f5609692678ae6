find_package(ICU REQUIRED COMPONENTS uc)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)

# The light part of core, in layers: base, then profile, vision and cloud, then scan.
sheetlight_library(sheetlight_base
  FOLDERS base geometry image
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE ICU::uc PkgConfig::SODIUM)
sheetlight_library(sheetlight_profile FOLDERS profile profile/cpu profile/line PUBLIC sheetlight_base PRIVATE hwy::hwy)
sheetlight_library(sheetlight_scan FOLDERS scan scan/frames scan/mistakes scan/placing scan/space_time scan/stages
  PUBLIC sheetlight_cloud sheetlight_profile sheetlight_vision PRIVATE hwy::hwy)

# All of it: what gpu and the benchmarks need.
add_library(sheetlight_kernels INTERFACE)
target_link_libraries(sheetlight_kernels INTERFACE sheetlight_scan)

# Without fused multiply-add the CPU's points equal the GPU's to the bit. The tile loops rely on the vectoriser.
foreach(layer base profile scan)
  target_compile_options(sheetlight_${layer} PRIVATE -ffp-contract=off)
endforeach()
# The kernels keep vectors in arrays and structs, which those of no fixed length do not allow.
target_compile_definitions(sheetlight_profile PRIVATE "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
file(GLOB tile_sources profile/cpu/*.cpp)
set_source_files_properties(${tile_sources} PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

sheetlight_subfolders()

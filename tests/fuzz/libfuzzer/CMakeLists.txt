# The fuzzer is a project of its own, which scripts/fuzz builds with Clang. It compiles the parsers' files
# and not their libraries, which would bring the kernels, OpenCV, Ceres and Qt with them; the linker drops
# the functions in those files that need the rest.
cmake_minimum_required(VERSION 3.25)
project(SheetlightFuzz LANGUAGES CXX)

get_filename_component(root ../../.. ABSOLUTE)
set(SHEETLIGHT_SANITIZE fuzzer,address,undefined)
include(${root}/cmake/Toolchain.cmake)
# Assertions stay on, the standard library's too.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -D_GLIBCXX_ASSERTIONS -ffunction-sections -fdata-sections")

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  eigen3 expat fmt icu-uc libjpeg liblzf libpng libsodium libzstd yaml-cpp zlib)

set(patterns
  acquisition/recording/record_f*.cpp acquisition/recording/recording.cpp
  jobs/scan/recorded_options.cpp core/profile/profile_options.cpp core/scan/scan_options.cpp
  acquisition/stage/controller/replies.cpp
  calibration/exchange/*.cpp
  core/base/*.cpp core/cloud/cloud_*.cpp core/cloud/local_origin.cpp core/cloud/formats/*.cpp core/geometry/*.cpp core/image/*.cpp
  core/inspect/plan.cpp core/measure/quantities.cpp core/pictures/*.cpp
  core/scan/frames/frame_pool.cpp core/scan/scan_cloud.cpp core/scan/scan_output.cpp
  jobs/project/project.cpp jobs/project/scan_journal.cpp)
list(TRANSFORM patterns PREPEND ${root}/)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})

add_executable(sheetlight-fuzz main.cpp ../parsers.cpp ${sources})
target_include_directories(sheetlight-fuzz PRIVATE ${root})
target_link_libraries(sheetlight-fuzz PRIVATE PkgConfig::LIBRARIES)
target_link_options(sheetlight-fuzz PRIVATE -fuse-ld=lld LINKER:--gc-sections)

cmake_minimum_required(VERSION 3.25)

option(SHEETLIGHT_DEVELOPER "Treat warnings as errors and compile CUDA for one architecture" OFF)
option(SHEETLIGHT_CUDA "Build the CUDA back end when nvcc is found" ON)
option(SHEETLIGHT_TESTS "Build the tests" ON)
set(SHEETLIGHT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

# VTK's package files need C.
project(Sheetlight VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A real-time laser-line 3D scanner")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Toolchain)
include(Cuda)
include(Targets)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCV 4 REQUIRED)

add_subdirectory(core)
if(SHEETLIGHT_HAS_CUDA)
  add_subdirectory(gpu)
endif()
add_subdirectory(acquisition)
add_subdirectory(calibration)
add_subdirectory(ui)
add_subdirectory(app)

if(SHEETLIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# Enables CUDA when nvcc is found and sets SHEETLIGHT_HAS_CUDA. The runtime is linked statically, so
# the programs also start where there is no driver.

set(SHEETLIGHT_HAS_CUDA OFF)
if(NOT SHEETLIGHT_CUDA)
  return()
endif()
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "nvcc was not found: building for the CPU only")
  return()
endif()

set(SHEETLIGHT_DEVELOPER_ARCHITECTURE 90 CACHE STRING "The one GPU architecture of a developer build")
if(SHEETLIGHT_DEVELOPER)
  set(CMAKE_CUDA_ARCHITECTURES ${SHEETLIGHT_DEVELOPER_ARCHITECTURE})
else()
  # Machine code for each architecture that this nvcc knows. A Jetson runs no other GPU's machine code:
  # Orin is 87, and Thor is 110, or 101 before CUDA 13. PTX of the oldest serves any GPU that is not listed,
  # and PTX of the newest serves later cards better.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_architectures)
  set(CMAKE_CUDA_ARCHITECTURES "")
  foreach(architecture 75 80 86 87 89 90 100 101 110 120)
    if(known_architectures MATCHES "sm_${architecture}\n")
      list(APPEND CMAKE_CUDA_ARCHITECTURES ${architecture}-real)
      set(newest_architecture ${architecture})
    endif()
  endforeach()
  list(APPEND CMAKE_CUDA_ARCHITECTURES 75-virtual ${newest_architecture}-virtual)
endif()

# CMake 3.25 cannot ask nvcc for C++20, so headers shared with .cu files are plain C++17.
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
list(GET CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES 0 SHEETLIGHT_CUDA_INCLUDE_DIR)
find_library(SHEETLIGHT_CUDART cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)

set(cuda_flags --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra,-Wconversion)
if(SHEETLIGHT_DEVELOPER)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
set(SHEETLIGHT_HAS_CUDA ON)

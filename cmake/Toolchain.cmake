# Language level, warnings, sanitizers, and the tools that make builds quick.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD ${SHEETLIGHT_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers that leave the other options at their defaults are the house style.
set(SHEETLIGHT_CXX_FLAGS -Wall -Wextra -Wconversion -Wno-missing-field-initializers -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these two falsely inside std::string's operator+, std::stop_source and std::optional.
  list(APPEND SHEETLIGHT_CXX_FLAGS -Wno-restrict -Wno-maybe-uninitialized)
  # In a unity build it takes each source for a header.
  list(APPEND SHEETLIGHT_CXX_FLAGS -Wno-subobject-linkage)
else()
  # Clang's -Wconversion includes sign conversion; GCC's does not.
  list(APPEND SHEETLIGHT_CXX_FLAGS -Wno-sign-conversion)
endif()
if(SHEETLIGHT_DEVELOPER)
  list(APPEND SHEETLIGHT_CXX_FLAGS -Werror)
endif()
if(SHEETLIGHT_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
  if(SHEETLIGHT_SANITIZE MATCHES "fuzzer")
    # For the fuzzer, assertions stay on, the standard library's too.
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -D_GLIBCXX_ASSERTIONS")
  endif()
  list(APPEND SHEETLIGHT_CXX_FLAGS -fsanitize=${SHEETLIGHT_SANITIZE} -fno-sanitize-recover=all -g1
       -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SHEETLIGHT_SANITIZE})
  # Under AddressSanitizer, Eigen would align by hand, and then free what the packaged Ceres took from malloc.
  add_compile_definitions(EIGEN_MALLOC_ALREADY_ALIGNED=1)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${SHEETLIGHT_CXX_FLAGS}>")
add_link_options(LINKER:--as-needed)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  # With paths relative to the checkout, every checkout shares one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE_PROGRAM})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

find_program(MOLD_PROGRAM mold)
if(MOLD_PROGRAM)
  add_link_options(-fuse-ld=mold)
endif()

# How Sheetlight's targets are declared. A target takes every source in its FOLDERS (not their
# subfolders). GLUE marks code whose speed does not matter, which is compiled quickly instead. HOT marks
# code with loops over every point, which needs the inlining and vectorising of -O3.

function(sheetlight_populate target)
  cmake_parse_arguments(arg "GLUE;HOT" "" "FOLDERS;SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(found_sources "")
  foreach(folder IN LISTS arg_FOLDERS)
    get_filename_component(folder ${folder} ABSOLUTE)
    file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp ${folder}/*.cu ${folder}/*.cuh)
    list(APPEND found_sources ${found})
  endforeach()
  foreach(source IN LISTS found_sources)
    # Highway's kernels include themselves once for each instruction set, so each stands alone.
    file(STRINGS ${source} includes_itself LIMIT_COUNT 1 REGEX "hwy/foreach_target.h")
    if(includes_itself)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  target_sources(${target} PRIVATE ${arg_SOURCES} ${found_sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_GLUE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  elseif(arg_HOT AND NOT SHEETLIGHT_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3>)
  endif()
endfunction()

function(sheetlight_library target)
  add_library(${target} STATIC)
  sheetlight_populate(${target} ${ARGN})
endfunction()

function(sheetlight_program target)
  add_executable(${target})
  sheetlight_populate(${target} ${ARGN})
endfunction()

# A GoogleTest program, left in build/tests/bin. PROPERTIES go to each of its CTest entries, which are
# labelled with its name unless those say otherwise.
function(sheetlight_tests target)
  cmake_parse_arguments(arg "" "" "FOLDERS;SOURCES;PRIVATE;PROPERTIES" ${ARGN})
  sheetlight_program(${target} GLUE FOLDERS ${arg_FOLDERS} SOURCES ${arg_SOURCES}
                     PRIVATE ${arg_PRIVATE} sheetlight_test_support GTest::gtest_main)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600 LABELS ${target} ${arg_PROPERTIES})
endfunction()

# Adds each subfolder that has a CMakeLists.txt.
macro(sheetlight_subfolders)
  file(GLOB subfolder_lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(subfolder_list IN LISTS subfolder_lists)
    get_filename_component(subfolder ${subfolder_list} DIRECTORY)
    add_subdirectory(${subfolder})
  endforeach()
endmacro()

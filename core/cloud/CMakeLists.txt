pkg_check_modules(LZF REQUIRED liblzf)

sheetlight_library(sheetlight_cloud FOLDERS . formats PUBLIC sheetlight_base PRIVATE sheetlight_pictures ${LZF_LINK_LIBRARIES})

# The only part that links OpenCASCADE. It is started for each STEP file. The library's own CMake files would
# need its viewer's packages too.
find_path(OCCT_INCLUDE_DIR STEPControl_Reader.hxx PATH_SUFFIXES opencascade REQUIRED)
set(occt_libraries "")
foreach(toolkit TKSTEP TKSTEPBase TKXSBase TKMesh TKTopAlgo TKBRep TKG3d TKG2d TKMath TKernel)
  find_library(OCCT_${toolkit} ${toolkit} REQUIRED)
  list(APPEND occt_libraries ${OCCT_${toolkit}})
endforeach()
sheetlight_program(sheetlight-step GLUE FOLDERS step_program PRIVATE ${occt_libraries})
target_include_directories(sheetlight-step SYSTEM PRIVATE ${OCCT_INCLUDE_DIR})
set_target_properties(sheetlight-step PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sheetlight)
add_dependencies(sheetlight_cloud sheetlight-step)
install(TARGETS sheetlight-step RUNTIME DESTINATION lib/sheetlight)

sheetlight_library(sheetlight_backends GLUE FOLDERS . PUBLIC sheetlight_kernels)
if(SHEETLIGHT_HAS_CUDA)
  target_link_libraries(sheetlight_backends PRIVATE sheetlight_gpu)
endif()

sheetlight_library(sheetlight_cuda_runtime
  FOLDERS runtime
  PUBLIC sheetlight_kernels ${SHEETLIGHT_CUDART} ${CMAKE_DL_LIBS} rt)
target_include_directories(sheetlight_cuda_runtime SYSTEM PUBLIC ${SHEETLIGHT_CUDA_INCLUDE_DIR})
target_compile_definitions(sheetlight_cuda_runtime INTERFACE SHEETLIGHT_HAS_CUDA)

sheetlight_subfolders()

sheetlight_library(sheetlight_gpu_vision FOLDERS . kernels PUBLIC sheetlight_vision sheetlight_cuda_runtime)

# Fused multiply-adds round differently, and a borderline circle would be found by one back end alone.
target_compile_options(sheetlight_gpu_vision PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)

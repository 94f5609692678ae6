sheetlight_library(sheetlight_gpu_profile FOLDERS . PUBLIC sheetlight_cuda_runtime)
# Without fused multiply-add the GPU's points equal the CPU's to the bit.
target_compile_options(sheetlight_gpu_profile PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)

#include "jobs/backends/gpu_facts.hpp"

#ifdef SHEETLIGHT_HAS_CUDA
#include "gpu/runtime/resources.hpp"
#endif

namespace sheetlight {

GpuFacts find_gpu_facts() {
  GpuFacts facts;
#ifdef SHEETLIGHT_HAS_CUDA
  facts.built_with_cuda = true;
  cudaDriverGetVersion(&facts.driver_version);
  facts.runtime_version = CUDART_VERSION;
  facts.problem = gpu::unusable_reason();
  if (facts.problem.empty()) facts.name = gpu::device_properties().name;
#endif
  return facts;
}

}  // namespace sheetlight

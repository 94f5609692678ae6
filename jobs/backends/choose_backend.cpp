#include "jobs/backends/choose_backend.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "jobs/backends/gpu_facts.hpp"

#ifdef SHEETLIGHT_HAS_CUDA
#include "gpu/backend/cuda_backend.hpp"
#endif

namespace sheetlight {
namespace {

std::shared_ptr<Backend> start_gpu() {
#ifdef SHEETLIGHT_HAS_CUDA
  // Without a driver, the back end's own refusal says more.
  if (const GpuFacts gpu = find_gpu_facts(); gpu.driver_version > 0 && !gpu.problem.empty()) {
    throw DeviceError(phrase("the GPU cannot be used: {}", gpu.problem),
                      remedy("run {}, or use {}", task::kDoctor, SetTo{setting::kBackend, "cpu"}));
  }
  return gpu::make_cuda_backend();
#else
  throw DeviceError(
      phrase("this build has no cuda back end"),
      remedy("install CUDA's nvcc and build again, or use {}", SetTo{setting::kBackend, "cpu"}));
#endif
}

}  // namespace

std::shared_ptr<Backend> choose_backend(BackendChoice choice, Workload workload,
                                        const std::function<void(const std::string&)>& warn) {
  if (choice == BackendChoice::Cuda) return start_gpu();
  if (choice == BackendChoice::Cpu || workload == Workload::Brief) return make_cpu_backend();
  try {
    return start_gpu();
  } catch (const DeviceError& error) {
    if (const std::optional<std::string> warning = fallback_warning(find_gpu_facts(), error); warning && warn)
      warn(*warning);
    return make_cpu_backend();
  }
}

}  // namespace sheetlight

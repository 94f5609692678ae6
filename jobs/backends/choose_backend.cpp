#include "jobs/backends/choose_backend.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

#ifdef SHEETLIGHT_HAS_CUDA
#include "gpu/backend/cuda_backend.hpp"
#endif

namespace sheetlight {
namespace {

std::shared_ptr<Backend> start_gpu() {
#ifdef SHEETLIGHT_HAS_CUDA
  return gpu::make_cuda_backend();
#else
  throw DeviceError(
      phrase("this build has no cuda back end"),
      remedy("install CUDA's nvcc and build again, or use {}", SetTo{setting::kBackend, "cpu"}));
#endif
}

}  // namespace

std::shared_ptr<Backend> choose_backend(BackendChoice choice, Workload workload) {
  if (choice == BackendChoice::Cuda) return start_gpu();
  if (choice == BackendChoice::Cpu || workload == Workload::Brief) return make_cpu_backend();
  try {
    return start_gpu();
  } catch (const DeviceError&) {
    return make_cpu_backend();
  }
}

}  // namespace sheetlight

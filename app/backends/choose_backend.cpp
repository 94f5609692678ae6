#include "app/backends/choose_backend.hpp"

#include "core/base/error.hpp"

namespace sheetlight {

std::shared_ptr<Backend> choose_backend(BackendChoice choice, Workload /*workload*/) {
  if (choice == BackendChoice::Cuda)
    throw DeviceError("--backend cuda: this build has no CUDA back end; use --backend cpu");
  return make_cpu_backend();
}

}  // namespace sheetlight

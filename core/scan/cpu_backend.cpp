#include <fmt/core.h>
#include <hwy/targets.h>

#include "core/base/parallel.hpp"
#include "core/profile/profiler.hpp"
#include "core/scan/backend.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string device_name() const override {
    return fmt::format("{} cores, {}", worker_count(),
                       hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
  }
  std::shared_ptr<FrameAllocator> allocator() override { return make_heap_allocator(); }
  std::shared_ptr<Profiler> make_profiler() override { return make_cpu_profiler(); }
  std::shared_ptr<Vision> make_vision() override { return make_cpu_vision(); }
};

}  // namespace

std::shared_ptr<Backend> make_cpu_backend() { return std::make_shared<CpuBackend>(); }

}  // namespace sheetlight

#include "gpu/backend/cuda_backend.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "gpu/profile/cuda_profiler.hpp"
#include "gpu/runtime/resources.hpp"
#include "gpu/vision/cuda_vision.hpp"

namespace sheetlight::gpu {
namespace {

class PinnedAllocator final : public FrameAllocator {
 public:
  std::shared_ptr<std::uint8_t> allocate(std::size_t bytes) override {
    // The spare bytes keep two allocations from ever lying side by side: one copy may not span both.
    constexpr std::size_t kSpareBytes = 4096;
    return {static_cast<std::uint8_t*>(Pinned::allocate(bytes + kSpareBytes)), Pinned()};
  }
};

class CudaBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device_name() const override { return device_properties().name; }
  std::shared_ptr<FrameAllocator> allocator() override { return std::make_shared<PinnedAllocator>(); }
  std::shared_ptr<Profiler> make_profiler() override { return make_cuda_profiler(); }
  std::shared_ptr<Vision> make_vision() override { return make_cuda_vision(); }
};

}  // namespace

std::shared_ptr<Backend> make_cuda_backend() {
  if (const std::string reason = unusable_reason(); !reason.empty()) {
    throw DeviceError(phrase("the cuda back end has no usable GPU: {}", reason),
                      remedy("run {}, or use {}", task::kDoctor, SetTo{setting::kBackend, "cpu"}));
  }
  // This creates the context, which fails on a card that is full or reserved for another program.
  check(cudaFree(nullptr), "starting");
  return std::make_shared<CudaBackend>();
}

}  // namespace sheetlight::gpu

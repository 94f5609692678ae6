#pragma once

#include <memory>
#include <string>

#include "core/base/setting.hpp"
#include "core/scan/frames/frame_pool.hpp"

namespace sheetlight {

class Profiler;
class Vision;

/// Where the kernels run. Thread safe; what it makes serves one thread at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  /// "cpu" or "cuda".
  [[nodiscard]] virtual std::string name() const = 0;
  /// For people: "NVIDIA H100" or "2 cores, AVX2".
  [[nodiscard]] virtual std::string device_name() const = 0;

  virtual std::shared_ptr<FrameAllocator> allocator() = 0;
  virtual std::shared_ptr<Profiler> make_profiler() = 0;
  virtual std::shared_ptr<Vision> make_vision() = 0;
};

std::shared_ptr<Backend> make_cpu_backend();

namespace setting {
inline constexpr SettingChoice kBackendChoices[]{
    {"auto", Words("Automatic")}, {"cpu", Words("CPU")}, {"cuda", Words("CUDA")}};
inline constexpr Setting kBackend{.name = "backend",
                                  .label = Words("Back end"),
                                  .help = Words("Where the kernels run"),
                                  .choices = kBackendChoices};
}  // namespace setting

}  // namespace sheetlight

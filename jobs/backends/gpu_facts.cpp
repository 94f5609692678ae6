#include "jobs/backends/gpu_facts.hpp"

#include "core/base/phrase.hpp"
#include "core/base/setting.hpp"
#include "core/base/text.hpp"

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
  if (!facts.problem.empty()) return facts;
  const cudaDeviceProp& device = gpu::device_properties();
  if (has_code_for(SHEETLIGHT_CUDA_ARCHITECTURES, 10 * device.major + device.minor, device.integrated != 0)) {
    facts.name = device.name;
  } else {
    facts.lacks_code = true;
    facts.problem = phrase("this build has no code for the {}, of compute capability {}.{}", device.name,
                           device.major, device.minor);
  }
#endif
  return facts;
}

bool has_code_for(std::string_view architectures, int capability, bool integrated) {
  while (!architectures.empty()) {
    const std::string_view entry = architectures.substr(0, architectures.find(','));
    architectures.remove_prefix(std::min(entry.size() + 1, architectures.size()));
    const std::optional<std::int64_t> built = parse_integer(entry.substr(0, entry.find('-')));
    if (!built || *built > capability) continue;
    if (!entry.ends_with("-real")) return true;  // the driver compiles PTX for any later GPU
    if (integrated ? *built == capability : *built / 10 == capability / 10) return true;
  }
  return false;
}

std::optional<std::string> fallback_warning(const GpuFacts& gpu, const Error& failure) {
  if (gpu.driver_version == 0) return std::nullopt;
  return phrase("{}; the work runs on the CPU, and {} tells what to do", failure.cause(), task::kDoctor);
}

}  // namespace sheetlight

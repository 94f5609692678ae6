#include "gpu/runtime/resources.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/scan/backend.hpp"

namespace sheetlight::gpu {

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // Otherwise the next launch would report this error as its own.
  cudaGetLastError();
  throw DeviceError(
      phrase("the GPU failed while {}: {} ({})", doing, cudaGetErrorString(status), cudaGetErrorName(status)),
      remedy("run {}, or use {}", task::kDoctor, SetTo{setting::kBackend, "cpu"}));
}

std::string unusable_reason() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return phrase("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return cudaGetErrorString(status);
  if (count == 0) return phrase("no NVIDIA GPU was found");
  const cudaDeviceProp& device = device_properties();
  if (10 * device.major + device.minor >= 75) return {};
  return phrase("{} has compute capability {}.{}, below 7.5", device.name, device.major, device.minor);
}

const cudaDeviceProp& device_properties() {
  static const cudaDeviceProp properties = [] {
    int device = 0;
    cudaDeviceProp result{};
    check(cudaGetDevice(&device), "choosing the device");
    check(cudaGetDeviceProperties(&result, device), "reading its properties");
    return result;
  }();
  return properties;
}

void* OnDevice::allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "reserving its memory");
  return memory;
}

void* Pinned::allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped), "pinning host memory");
  return memory;
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  stream_.reset(stream);
}

void Stream::synchronize() const { check(cudaStreamSynchronize(get()), "running its work"); }

Event::Event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  event_.reset(event);
}

void Event::record(const Stream& stream) const {
  check(cudaEventRecord(get(), stream.get()), "recording an event");
}
void Event::hold(const Stream& stream) const {
  check(cudaStreamWaitEvent(stream.get(), get()), "ordering streams");
}
void Event::synchronize() const { check(cudaEventSynchronize(get()), "running its work"); }

double Event::ms_since(const Event& start) const {
  float ms = 0;
  check(cudaEventElapsedTime(&ms, start.get(), get()), "timing");
  return ms;
}

}  // namespace sheetlight::gpu

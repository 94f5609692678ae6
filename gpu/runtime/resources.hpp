#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <cuda_runtime_api.h>

/// Move-only owners of CUDA resources on the current device. Failures throw DeviceError.
namespace sheetlight::gpu {

/// Throws "the GPU failed while `doing`: ..." unless `status` is success.
void check(cudaError_t status, const char* doing);

/// Call after each kernel launch.
inline void check_launch(const char* doing) { check(cudaGetLastError(), doing); }

/// Why no GPU can be used, or an empty string when one can.
std::string unusable_reason();

const cudaDeviceProp& device_properties();

struct OnDevice {
  static void* allocate(std::size_t bytes);
  void operator()(void* memory) const noexcept { cudaFree(memory); }
};

/// Page-locked host memory, which kernels can also address.
struct Pinned {
  static void* allocate(std::size_t bytes);
  void operator()(void* memory) const noexcept { cudaFreeHost(memory); }
};

/// Uninitialised memory for `size()` values.
template <class T, class Place>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t count) { reserve(count); }

  /// Makes room for at least `count` values. Growing loses the contents; returns whether it grew.
  bool reserve(std::size_t count) {
    if (count <= size()) return false;
    memory_.reset();
    memory_.reset(static_cast<T*>(Place::allocate(count * sizeof(T))));
    count_ = count;
    return true;
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return memory_ ? count_ : 0; }

 private:
  std::unique_ptr<T, Place> memory_;
  std::size_t count_ = 0;
};

template <class T>
using DeviceBuffer = Buffer<T, OnDevice>;
template <class T>
using PinnedBuffer = Buffer<T, Pinned>;

/// A stream that does not synchronise with the default one.
class Stream {
 public:
  Stream();

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
  void synchronize() const;

  /// Enqueue copies of `count` values.
  template <class T>
  void upload(T* device, const T* host, std::size_t count) const {
    check(cudaMemcpyAsync(device, host, count * sizeof(T), cudaMemcpyHostToDevice, get()), "uploading");
  }
  template <class T>
  void download(T* host, const T* device, std::size_t count) const {
    check(cudaMemcpyAsync(host, device, count * sizeof(T), cudaMemcpyDeviceToHost, get()), "downloading");
  }
  template <class T>
  void zero(T* device, std::size_t count) const {
    check(cudaMemsetAsync(device, 0, count * sizeof(T), get()), "clearing memory");
  }

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const noexcept { cudaStreamDestroy(stream); }
  };
  std::unique_ptr<CUstream_st, Destroy> stream_;
};

class Event {
 public:
  /// Pass cudaEventDefault for one that can be timed.
  explicit Event(unsigned flags = cudaEventDisableTiming);

  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }
  void record(const Stream& stream) const;
  /// Makes later work on `stream` wait for this event.
  void hold(const Stream& stream) const;
  void synchronize() const;
  [[nodiscard]] double ms_since(const Event& start) const;

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const noexcept { cudaEventDestroy(event); }
  };
  std::unique_ptr<CUevent_st, Destroy> event_;
};

}  // namespace sheetlight::gpu

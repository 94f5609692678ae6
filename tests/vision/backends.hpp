#pragma once

#include <memory>
#include <string>

#include <gtest/gtest.h>

#include "core/vision/vision.hpp"

#ifdef SHEETLIGHT_HAS_CUDA
#include "gpu/runtime/resources.hpp"
#include "gpu/vision/cuda_vision.hpp"
#include "gpu/vision/tuning.hpp"
#endif

namespace sheetlight::test {

/// Null without a usable GPU.
inline std::shared_ptr<Vision> cuda_vision_if_usable() {
#ifdef SHEETLIGHT_HAS_CUDA
  if (gpu::unusable_reason().empty()) return gpu::make_cuda_vision();
#endif
  return nullptr;
}

/// Runs a suite against the truth, once for each back end.
class OnEachBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    vision = GetParam() == "cpu" ? make_cpu_vision() : cuda_vision_if_usable();
    if (!vision) GTEST_SKIP() << "there is no usable GPU";
  }

  std::shared_ptr<Vision> vision;
};

/// Compares the back ends with each other.
class OnBothBackends : public testing::Test {
 protected:
  void SetUp() override {
    if (!cuda) GTEST_SKIP() << "there is no usable GPU";
  }

  std::shared_ptr<Vision> cpu = make_cpu_vision();
  std::shared_ptr<Vision> cuda = cuda_vision_if_usable();
};

}  // namespace sheetlight::test

#define RUN_ON_EACH_BACKEND(suite)                                        \
  INSTANTIATE_TEST_SUITE_P(Vision, suite, testing::Values("cpu", "cuda"), \
                           [](const auto& backend) { return backend.param; })

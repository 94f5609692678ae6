#pragma once

#include <memory>
#include <string>

#include "core/vision/vision.hpp"
#include "tests/support/on_each_backend.hpp"

#ifdef SHEETLIGHT_HAS_CUDA
#include "gpu/runtime/resources.hpp"
#include "gpu/vision/tuning.hpp"
#endif

namespace sheetlight::test {

/// Runs a suite against the truth, with the vision kernels of each back end.
class OnEachVision : public OnEachBackend {
 protected:
  void SetUp() override {
    OnEachBackend::SetUp();
    if (backend_) vision = backend_->make_vision();
  }

  std::shared_ptr<Vision> vision;
};

/// Compares the back ends with each other.
class OnBothBackends : public testing::Test {
 protected:
  void SetUp() override {
    const std::string error = error_of([&] { cuda = choose_backend(BackendChoice::Cuda)->make_vision(); });
    if (!cuda) GTEST_SKIP() << error;
  }

  std::shared_ptr<Vision> cpu = make_cpu_vision();
  std::shared_ptr<Vision> cuda;
};

}  // namespace sheetlight::test

#pragma once

#include <memory>
#include <string>

#include <gtest/gtest.h>

#include "jobs/backends/choose_backend.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {

inline std::string flag_of(BackendChoice choice) { return choice == BackendChoice::Cpu ? "cpu" : "cuda"; }

/// A suite that runs on the CPU and on the GPU, where there is one. Its program links sheetlight_backends.
class OnEachBackend : public testing::TestWithParam<BackendChoice> {
 protected:
  void SetUp() override {
    const std::string error = error_of([&] { backend_ = choose_backend(GetParam()); });
    if (!backend_) GTEST_SKIP() << error;
  }

  std::shared_ptr<Backend> backend_;
};

#define INSTANTIATE_ON_EACH_BACKEND(suite)                                                            \
  INSTANTIATE_TEST_SUITE_P(Backends, suite, testing::Values(BackendChoice::Cpu, BackendChoice::Cuda), \
                           [](const auto& entry) { return ::sheetlight::test::flag_of(entry.param); })

}  // namespace sheetlight::test

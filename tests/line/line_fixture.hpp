#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "jobs/line/line.hpp"
#include "tests/line/belt/small_belt.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {

using Results = std::vector<std::shared_ptr<const PartResult>>;

/// A line on the simulated belt, which ends after these parts.
inline LineSetup belt_setup(const std::vector<Flaw>& flaws, bool anchored = false) {
  LineSetup setup{.job = small_job("simulator", anchored),
                  .devices = ScanDevices{small_belt(load_of(flaws)).source()}};
  setup.job.settings.options.frame_limit = kFramesPerPart * std::ssize(flaws);
  return setup;
}

inline Results run_to_end(Line& line) {
  const auto queue = line.follow();
  line.start();
  EXPECT_TRUE(eventually([&] { return !line.status().busy(); }));
  EXPECT_EQ(line.status().fault, "");
  Results results;
  while (auto part = queue->next()) results.push_back(part);
  return results;
}

/// "pass fail".
inline std::string verdicts_of(const Results& results) {
  std::string text;
  for (const auto& part : results) text.append(text.empty() ? "" : " ").append(name_of(part->verdict));
  return text;
}

}  // namespace sheetlight::test

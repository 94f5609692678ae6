#include "core/statistics/study_guide.hpp"

#include <algorithm>
#include <random>

namespace sheetlight {

StudyGuide::StudyGuide(int parts, const std::vector<std::string>& operators, int trials, std::uint32_t seed) {
  std::mt19937 random(seed);
  for (int trial = 0; trial < trials; ++trial) {
    for (const std::string& name : operators) {
      for (int part = 1; part <= parts; ++part) order_.push_back({std::to_string(part), name});
      // The first round goes by number, which is when the parts are labelled.
      if (std::ssize(order_) > parts) std::shuffle(order_.end() - parts, order_.end(), random);
    }
  }
}

void StudyGuide::take(double value) {
  if (next() != nullptr) order_[taken_++].value = value;
}

void StudyGuide::undo() {
  if (taken_ > 0) --taken_;
}

}  // namespace sheetlight

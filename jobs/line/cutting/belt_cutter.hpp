#pragma once

#include <optional>

#include "jobs/line/cutting/part_cutter.hpp"

namespace sheetlight {

/// What the cutters by height and by length share: they see each stretch of belt once, however it stops and
/// reverses.
class BeltCutter : public PartCutter {
 public:
  void add(const Profile& profile, const ProfileNotes& notes) final;
  [[nodiscard]] double travel_mm() const final { return farthest_mm_; }

 protected:
  struct Advance {
    double travel_mm = 0;
    double step_mm = 0;                    ///< Without what was lost; 0 for the first.
    std::optional<BlindStretch> blind_mm;  ///< Just before it.
    int lines = 0;
  };

  BeltCutter(CutterSetup setup, Sink sink);

  virtual void advance(const Profile& profile, const Advance& advance) = 0;

  /// With the frame and its facts.
  [[nodiscard]] CutPart new_part() const;

  CutterSetup setup_;
  Sink sink_;
  BeltFrame frame_;

 private:
  std::optional<double> start_mm_;
  double farthest_mm_ = 0;
  double last_step_mm_ = 0;
};

std::shared_ptr<KeptProfile> keep_profile(const Profile& profile, double travel_mm);

std::unique_ptr<PartCutter> make_height_cutter(const CutterSetup& setup, PartCutter::Sink sink);

}  // namespace sheetlight

#pragma once

#include <map>
#include <optional>
#include <string>

#include "acquisition/stage/controller/controller.hpp"
#include "acquisition/stage/controller/replies.hpp"

namespace sheetlight::stage {

bool same_place(const GrblStatus& one, const GrblStatus& other);

struct GrblReset {
  std::string greeting;  ///< Empty when none came.
  /// How it stood just before the reset. Nothing when it was not seen to be at rest.
  std::optional<GrblStatus> at_rest;
};

/// A reset switches every output off, but loses the position unless the stage has first come to rest.
GrblReset hold_and_reset(SerialPort& port, const StageSettings& settings);

/// What GRBL shares with the firmware that descends from it: reports, settings, the hold and the reset.
class GrblFamily : public Controller {
 public:
  GrblFamily(SerialPort& port, const StageSettings& settings, std::string_view firmware,
             std::vector<LaserSwitch> usual_lasers);

  [[nodiscard]] LastWords last_words() const override;
  [[nodiscard]] double resolution() const override;

 protected:
  /// Throws when no greeting follows.
  GrblReset reset();
  void read_settings();
  /// $number, as read_settings() found it.
  [[nodiscard]] std::optional<double> stored(int number) const;
  /// Of the settings that count up from `first` for X.
  [[nodiscard]] std::optional<double> stored_for_axis(int first) const { return stored(first + axis_); }

  /// Lines that come before the report go to `listener`.
  GrblStatus status(const Listener& listener = {});
  /// In machine coordinates, which no work offset changes.
  double position_in(GrblStatus report);

  const int axis_;

 private:
  std::map<int, double> stored_;
  std::vector<double> work_offset_;
};

}  // namespace sheetlight::stage

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/files.hpp"
#include "core/base/setting.hpp"
#include "core/scan/frames/frame.hpp"

namespace sheetlight {

/// Horus is the firmware of the Ciclop scanner.
enum class Firmware { Grbl, Marlin, Horus };

/// The G-code that switches one laser, or another output.
struct LaserSwitch {
  std::string on;
  std::string off;

  bool operator==(const LaserSwitch&) const = default;
};

/// One axis of a controller. Positions and speeds are in mm, or in degrees for a turntable.
struct StageSettings {
  Path port;  ///< Such as /dev/ttyUSB0.
  int baud = 115200;
  std::optional<Firmware> firmware;  ///< Otherwise the controller is asked.
  char axis = 'X';
  /// The controller's units for each mm or degree. Negative when it counts against the rig's direction.
  double scale = 1;
  std::optional<double> min_position;  ///< Travel limits; a move beyond them is refused before it begins.
  std::optional<double> max_position;
  double speed_per_s = 10;
  /// Empty means the spindle and the coolant output on GRBL, fans 0 and 1 on Marlin, and a Ciclop's two.
  std::vector<LaserSwitch> lasers;
  bool endless = false;  ///< It turns, so GRBL's home switch and travel do not bound it.
  bool unlock = false;   ///< A locked GRBL is freed without homing.
  /// A controller that is silent for this long has failed.
  double reply_timeout_s = 3;
  /// What Stage::set_output() switches. A usual laser switch that is the same is given up for it.
  std::optional<LaserSwitch> output;

  /// Throws UsageError.
  void validate() const;
  /// Throws UsageError when `position` is beyond the travel limits.
  void require_within_limits(double position) const;

  bool operator==(const StageSettings&) const = default;
};

struct StageStatus {
  double position = 0;
  /// When the controller was at `position`, give or take `uncertainty`.
  Clock::time_point at;
  Clock::duration uncertainty{};
  /// The controller does not tell where it is during a move, so `position` is reckoned from the speed.
  bool reckoned = false;
  bool busy = false;  ///< Something that was asked for is not yet done.
  bool homed = false;
  unsigned lasers = 0;  ///< Bit i is set while laser i is on.
  /// Counts faults and calls of stop(), so that a scan notices one that came from elsewhere.
  std::int64_t stops = 0;
  /// Empty, or what went wrong. A fault halts the stage, switches the lasers off and drops what was
  /// waiting; the next request clears it.
  std::string fault;
};

/// A stage or turntable with its lasers. Every method is thread safe, and only wait() and the destructor
/// block: requests are carried out in order on the stage's own thread. The destructor stops the stage and
/// switches the lasers off, and a watching process does so if this one dies.
class Stage {
 public:
  virtual ~Stage() = default;

  /// For people: "GRBL on /dev/ttyUSB0".
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual const StageSettings& settings() const = 0;
  [[nodiscard]] virtual int laser_count() const = 0;
  [[nodiscard]] virtual StageStatus status() const = 0;

  /// Throws UsageError beyond the travel limits, past home, or beyond the controller's own travel.
  virtual void require_reachable(double position) const = 0;
  /// Warnings about lighting these lasers, one for each bit, and about standing still between steps.
  [[nodiscard]] virtual std::vector<std::string> doubts(unsigned lasers, bool stepping) const = 0;

  /// Switches the lasers off first.
  virtual void home() = 0;
  /// Both throw what require_reachable() does. A jog counts from where earlier requests will end.
  virtual void move_to(double position) = 0;
  virtual void jog(double distance) = 0;
  /// Lights exactly the lasers whose bits are set. Throws UsageError for one that has no switch.
  virtual void set_lasers(unsigned lasers) = 0;
  /// Switches StageSettings::output, ahead of what is waiting, and during a move too where the firmware can:
  /// GRBL 1.1's M8 and M9, and Marlin's M42. Each edge is kept. The output goes off whenever the lasers are
  /// put out by a stop, a fault or a crash. Throws UsageError when there is none.
  virtual void set_output(bool on) = 0;

  /// Halts at once, ahead of all that is waiting, which it drops, and switches the lasers off.
  virtual void stop() = 0;

  /// Whether all requests were done within `timeout`. Throws DeviceError after a fault.
  virtual bool wait(Clock::duration timeout) = 0;
};

/// Connects, which takes some seconds when the board restarts, and switches the lasers off. Throws
/// DeviceError or UsageError.
std::shared_ptr<Stage> open_stage(const StageSettings& settings);

/// Whether this process holds a stage, whose lasers it must not leave lit. Safe in a signal handler.
bool any_stage_open();

namespace setting {
inline constexpr Setting kStagePort{
    .name = "stage",
    .label = Words("Port"),
    .help = Words("Drive the GRBL, Marlin or Ciclop stage on this serial port"),
    .shape = "PORT",
    .stored_as = "stage_port"};
inline constexpr Setting kBaud{.name = "baud",
                               .label = Words("Baud"),
                               .help = Words("The port's rate, in bits a second"),
                               .shape = "RATE",
                               .range = {300, 12'000'000}};
inline constexpr SettingChoice kFirmwareChoices[]{
    {"grbl", Words("GRBL")}, {"marlin", Words("Marlin")}, {"horus", Words("Horus (Ciclop)")}};
inline constexpr Setting kFirmware{.name = "firmware",
                                   .label = Words("Firmware"),
                                   .help = Words("The controller's firmware"),
                                   .unset = Words("Ask the controller"),
                                   .choices = kFirmwareChoices};
inline constexpr SettingChoice kAxisChoices[]{{"X", Words("X")}, {"Y", Words("Y")}, {"Z", Words("Z")},
                                              {"A", Words("A")}, {"B", Words("B")}, {"C", Words("C")}};
inline constexpr Setting kAxis{.name = "axis",
                               .label = Words("Axis"),
                               .help = Words("The axis that moves the part"),
                               .choices = kAxisChoices};
inline constexpr Setting kStageScale{
    .name = "stage-scale",
    .label = Words("Scale"),
    .help = Words("The controller's units for each mm or degree. Negative reverses it"),
    .shape = "UNITS",
    .range = kNotZero,
    .decimals = 5};
inline constexpr Setting kStageSpeed{.name = "stage-speed",
                                     .label = Words("Speed"),
                                     .help = Words("The stage's speed"),
                                     .unit = "mm or degrees/s",
                                     .shape = "SPEED",
                                     .range = {1e-3, 1e5},
                                     .decimals = 3};
inline constexpr Setting kStageLimits{.name = "limits",
                                      .label = Words("Limits"),
                                      .help = Words("A move beyond these is refused, such as 0:200"),
                                      .unit = kTravelUnit,
                                      .shape = "MIN:MAX",
                                      .unset = Words("None")};
inline constexpr Setting kLaserSwitch{
    .name = "laser-switch",
    .label = Words("Laser switches"),
    .help = Words("The G-code that switches a laser on and off, such as M8/M9; one for each laser"),
    .shape = "ON/OFF",
    .unset = Words("The usual outputs")};
inline constexpr Setting kEndless{
    .name = "endless",
    .label = Words("Turns without end"),
    .help = Words("The axis is a turntable's, and may pass its home switch. A turntable's rig implies it"),
    .stored_as = "stage_endless"};
inline constexpr Setting kUnlock{
    .name = "unlock",
    .label = Words("Unlock without homing"),
    .help = Words("Free a locked GRBL without homing it. Nothing then knows where its ends are"),
    .stored_as = "stage_unlock"};
}  // namespace setting

/// All but the port, which each front asks for in its own way.
Bindings bind_settings(StageSettings& settings);

}  // namespace sheetlight

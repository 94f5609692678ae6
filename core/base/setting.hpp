#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

/// What the user can set, declared once beside the options that it belongs to. Its flag, its key in files,
/// its control and its limits follow from the declaration (core/base/binding.hpp). A message takes a Setting
/// as an argument, and each front words it in its own way.
namespace sheetlight {

struct SettingChoice {
  const char* word;  ///< After the flag, and in files.
  Words label;
};

struct SettingRange {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool zero_allowed = true;
};

inline constexpr SettingRange kAboveZero{.lowest = 0, .zero_allowed = false};
inline constexpr SettingRange kNotZero{.zero_allowed = false};

/// The unit of a position: mm, or degrees on a turntable.
inline constexpr std::string_view kTravelUnit = "mm or degrees";

struct Setting {
  std::string_view name;  ///< The flag without its dashes.
  Words label;            ///< The control's title.
  Words help;             ///< For --help and the control's tooltip.
  std::string_view unit;
  /// What stands for its value in --help, such as "X,Y,W,H"; otherwise the unit or the choices do.
  std::string_view shape;
  SettingRange range;
  int decimals = 2;  ///< That a control shows.
  Words unset;       ///< What happens when an optional one is left empty.
  /// In the order of the enumeration.
  std::span<const SettingChoice> choices;
  std::string_view stored_as;  ///< Its key in files, when that is not the name with underscores.
  std::string_view alias;      ///< A second flag.

  [[nodiscard]] std::string key() const;
};

class Binding;
using Bindings = std::vector<Binding>;

/// A setting together with the value that a message asks for.
struct SetTo {
  const Setting& setting;
  std::string_view word;
};

/// Other work that a message sends the user to.
struct UserTask {
  std::string_view command;  ///< What follows "sheetlight".
  Words label;               ///< Where the window has it.
};

/// How messages name a setting: `min_width_px`, --min-width or “Narrowest”.
enum class SettingNames { Keys, Flags, Controls };

/// For the whole process. Until a front chooses, they are Keys.
void name_settings_by(SettingNames names);

std::string mention(const Setting& setting);
std::string mention(const SetTo& chosen);
std::string mention(const UserTask& task);

/// A phrase that says what to do, for an Error. It remembers the first setting among its arguments:
///   throw DeviceError(phrase("{} has no such axis", name), remedy("choose another with {}",
///   setting::kAxis));
template <class... Arguments>
Remedy remedy(fmt::format_string<Arguments...> english, Arguments&&... arguments) {
  Remedy result{fill_phrase(english, fmt::make_format_args(arguments...))};
  const auto note = [&]<class Argument>(const Argument& argument) {
    if (result.setting != nullptr) return;
    if constexpr (std::is_same_v<Argument, Setting>) result.setting = &argument;
    if constexpr (std::is_same_v<Argument, SetTo>) result.setting = &argument.setting;
  };
  (note(arguments), ...);
  return result;
}

namespace task {
inline constexpr UserTask kDoctor{"doctor", Words("Tools > Check this computer")};
inline constexpr UserTask kListCameras{"cameras", Words("Search for cameras")};
inline constexpr UserTask kCalibrateCamera{"calibrate camera", Words("Calibrate: Camera")};
inline constexpr UserTask kCalibrateLaser{"calibrate laser", Words("Calibrate: Laser")};
inline constexpr UserTask kCalibrateTurntable{"calibrate turntable", Words("Calibrate: Turntable")};
inline constexpr UserTask kCalibrateLinear{"calibrate linear", Words("Calibrate: Linear stage")};
inline constexpr UserTask kCalibrateAll{"calibrate all", Words("Solve all")};
}  // namespace task

struct MentionFormatter : fmt::formatter<fmt::string_view> {
  template <class Mentioned, class Context>
  auto format(const Mentioned& mentioned, Context& context) const {
    return fmt::formatter<fmt::string_view>::format(mention(mentioned), context);
  }
};

}  // namespace sheetlight

template <>
struct fmt::formatter<sheetlight::Setting> : sheetlight::MentionFormatter {};
template <>
struct fmt::formatter<sheetlight::SetTo> : sheetlight::MentionFormatter {};
template <>
struct fmt::formatter<sheetlight::UserTask> : sheetlight::MentionFormatter {};

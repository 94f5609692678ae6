#pragma once

#include <optional>

#include "core/base/setting.hpp"
#include "core/profile/line/choices.hpp"

namespace sheetlight {

/// How the stripe is found. Levels are in the picture's own depth; those left empty come from the picture.
struct ProfileOptions {
  Detector detector = Detector::CentreOfGravity;
  LaserColour colour = LaserColour::Auto;
  PeakSelection selection = PeakSelection::Brightest;
  std::optional<int> threshold;   ///< The least height of a peak above the ambient light.
  std::optional<int> ambient;     ///< One ambient level for the picture, in place of each peak's own.
  std::optional<int> saturation;  ///< The level at which the sensor clips.
  double min_width_px = 0;
  double max_width_px = 64;
  double min_confidence = 0;  ///< From 0 to 1.

  bool operator==(const ProfileOptions&) const = default;

  /// Throws UsageError.
  void validate() const;
};

namespace setting {
inline constexpr SettingChoice kDetectorChoices[]{{"centroid", Words("Centre of gravity")},
                                                  {"gaussian", Words("Gaussian fit")},
                                                  {"zero-crossing", Words("Zero crossing")}};
inline constexpr Setting kDetector{.name = "detector",
                                   .label = Words("Detector"),
                                   .help = Words("How a peak's centre is found to a fraction of a pixel"),
                                   .choices = kDetectorChoices};
inline constexpr SettingChoice kSelectChoices[]{{"brightest", Words("Brightest")},
                                                {"first", Words("First")},
                                                {"last", Words("Last")},
                                                {"continuity", Words("Most continuous")},
                                                {"all", Words("All")}};
inline constexpr Setting kSelect{
    .name = "select",
    .label = Words("Peak"),
    .help = Words("Which peaks become points when reflections give a line several"),
    .choices = kSelectChoices};
inline constexpr SettingChoice kLaserColourChoices[]{{"auto", Words("Automatic")},
                                                     {"red", Words("Red")},
                                                     {"green", Words("Green")},
                                                     {"blue", Words("Blue")},
                                                     {"white", Words("White")}};
inline constexpr Setting kLaserColour{.name = "laser-colour",
                                      .label = Words("Laser colour"),
                                      .help = Words("The stripe's colour in colour pictures"),
                                      .choices = kLaserColourChoices,
                                      .stored_as = "colour"};
inline constexpr Setting kThreshold{
    .name = "threshold",
    .label = Words("Threshold"),
    .help = Words("The least height of a peak above the ambient light, in grey levels"),
    .shape = "LEVEL",
    .range = {.lowest = 1},
    .unset = Words("Automatic")};
inline constexpr Setting kAmbient{.name = "ambient",
                                  .label = Words("Ambient"),
                                  .help = Words("One ambient grey level in place of each peak's own"),
                                  .shape = "LEVEL",
                                  .range = {.lowest = 0},
                                  .unset = Words("Automatic")};
inline constexpr Setting kSaturation{.name = "saturation",
                                     .label = Words("Saturation"),
                                     .help = Words("The grey level at which the sensor clips"),
                                     .shape = "LEVEL",
                                     .range = {.lowest = 1},
                                     .unset = Words("Automatic")};
inline constexpr Setting kMinWidth{.name = "min-width",
                                   .label = Words("Min. width"),
                                   .help = Words("Reject peaks that are narrower at half their height"),
                                   .unit = "px",
                                   .range = {0, kWidestPeakPx},
                                   .decimals = 1,
                                   .stored_as = "min_width_px"};
inline constexpr Setting kMaxWidth{.name = "max-width",
                                   .label = Words("Max. width"),
                                   .help = Words("Reject peaks that are wider at half their height"),
                                   .unit = "px",
                                   .range = {0, kWidestPeakPx, false},
                                   .decimals = 1,
                                   .stored_as = "max_width_px"};
inline constexpr Setting kPeakConfidence{
    .name = "min-confidence",
    .label = Words("Confidence"),
    .help = Words("Reject peaks that are less certain than this, from 0 to 1"),
    .shape = "0..1",
    .range = {0, 1}};
}  // namespace setting

Bindings bind_settings(ProfileOptions& options);

}  // namespace sheetlight

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/inspect/inspection.hpp"

/// A test of a rig on calibrated artefacts, in the style of VDI/VDE 2634 part 2 (docs/accuracy.md).
namespace sheetlight {

struct Rig;

struct AccuracyOptions {
  /// From the artefacts' certificates. With a spacing each scan holds two balls, and otherwise one.
  double diameter_mm = 0;
  std::optional<double> spacing_mm;

  /// The largest errors that are accepted.
  double max_form_mm = 0.5;
  double max_size_mm = 0.05;
  double max_spacing_mm = 0.05;
  double max_flatness_mm = 0.5;

  /// Throws UsageError when it was not given.
  void require_diameter() const;
};

namespace setting {
inline constexpr Setting kBallDiameter{.name = "diameter",
                                       .label = Words("Diameter"),
                                       .help = Words("The balls' calibrated diameter"),
                                       .unit = "mm",
                                       .range = {.lowest = 0},
                                       .decimals = 4,
                                       .unset = Words("Not given")};
inline constexpr Setting kBallSpacing{.name = "spacing",
                                      .label = Words("Spacing"),
                                      .help = Words("The ball bar's calibrated distance between centres"),
                                      .unit = "mm",
                                      .range = kAboveZero,
                                      .decimals = 4,
                                      .unset = Words("One ball")};
inline constexpr Setting kMaxForm{.name = "max-form",
                                  .label = Words("Form"),
                                  .help = Words("The limit on the probing error of form"),
                                  .unit = "mm",
                                  .range = kAboveZero,
                                  .decimals = 3};
inline constexpr Setting kMaxSize{.name = "max-size",
                                  .label = Words("Size"),
                                  .help = Words("The limit on the probing error of size"),
                                  .unit = "mm",
                                  .range = kAboveZero,
                                  .decimals = 3};
inline constexpr Setting kMaxSpacing{.name = "max-spacing",
                                     .label = Words("Spacing"),
                                     .help = Words("The limit on the sphere-spacing error"),
                                     .unit = "mm",
                                     .range = kAboveZero,
                                     .decimals = 3};
inline constexpr Setting kMaxFlatness{.name = "max-flatness",
                                      .label = Words("Flatness"),
                                      .help = Words("The limit on the flatness error"),
                                      .unit = "mm",
                                      .range = kAboveZero,
                                      .decimals = 3};
}  // namespace setting

Bindings bind_settings(AccuracyOptions& options);

/// Collects one scan after another, each of the artefact in another place in the measuring volume.
class AccuracyTest {
 public:
  explicit AccuracyTest(const AccuracyOptions& options);

  /// Each throws InputError, naming the scan, when the artefact is not in it.
  void add_balls(const std::string& scan_name, const PointCloud& cloud);
  void add_flat(const std::string& scan_name, const PointCloud& cloud);

  /// Every figure against its limit, as for a part.
  [[nodiscard]] const Inspection& inspection() const { return inspection_; }
  /// The worst "probing_form_mm", "probing_size_mm", "sphere_spacing_mm" and "flatness_mm" among those
  /// measured, with their signs, and the largest "left_out_share" of the points near an artefact.
  [[nodiscard]] const Json& summary() const { return summary_; }

  /// What makes the figures look better than the guideline would.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Records the test as the rig's "verification". Throws InputError unless balls were measured and all
  /// passed.
  void stamp(Rig& rig) const;

 private:
  void note_worst(std::string_view key, double value);

  AccuracyOptions options_;
  Inspection inspection_;
  Json summary_ = Json::object();
};

}  // namespace sheetlight

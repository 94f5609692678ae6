#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/binding.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/measurement.hpp"

/// A kind of measurement is described once. Its `measure` command, its keys in a plan, its rows in reports
/// and logs, and its tool in the window all follow from the description.
namespace sheetlight {

/// A number that a measurement gives, and that limits can be put on.
struct Quantity {
  /// What a drawing asks of it, which decides the limits that are first offered.
  enum class Role {
    Size,    ///< To lie about a nominal.
    Error,   ///< To be small.
    Count,   ///< To be exact.
    Share,   ///< To be near 100%.
    Synonym  ///< A second key for the main quantity, which plans may use and nothing offers.
  };

  std::string_view key;  ///< Ends in its unit: _mm, _mm2, _mm3, _deg or _percent.
  Words label;
  Role role = Role::Size;
  /// Stands before a lone value in place of the label. It may be empty, for a value that speaks for itself.
  std::optional<std::string_view> symbol;
  /// The keys of further values that its limits hold for, such as a hole's narrowest and widest.
  std::array<std::string_view, 2> extremes{};
};

/// Another measurement, whose datum this one is taken from.
struct MeasureEnd {
  std::string_view name;     ///< The command's flag, and the key of its values in the command's JSON.
  Words prompt;              ///< Asks for a click on it.
  const MeasureKind* usual;  ///< What a bare place stands for.
  Datum::Kind passed_over;   ///< A click never means a measured feature with such a datum.
  bool optional = false;     ///< Only a kind's last end may be.
};

/// What a fit is given of a designed mesh, whose corners lie only on the edges of its flat faces.
enum class MeshUse {
  Faces,    ///< Points spread over the faces.
  Corners,  ///< The mesh as it is.
  Solid     ///< The mesh as it is, unless a box cuts it open.
};

/// What a fit works on. The cloud is already cut to the request's box. Cloud, request and ends are relative
/// to `origin_mm`, as the result's datum, label and outlines must be; only its values are true coordinates.
struct MeasureInput {
  const PointCloud& cloud;
  const MeasureRequest& request;
  std::span<const Measurement> ends;
  Eigen::Vector3d origin_mm;
  Vision& vision;
  const Progress& progress;
  Points corners_mm;  ///< Of a designed mesh; empty for anything else.

  /// A place in true coordinates, for the values and for a message.
  [[nodiscard]] Json place_json(const Eigen::Vector3d& place_mm) const;
  [[nodiscard]] std::string place_text(const Eigen::Vector3d& place_mm) const;
};

/// A setting that contradicts another.
struct SettingConflict {
  const Setting& setting;
  std::string must_be;
};

/// The window shows one set of tools at a time.
enum class ToolSet { Shapes, Sizes, Tolerances };

struct MeasureKind {
  std::string_view name;              ///< In commands and plans.
  Words label;                        ///< The tool's title, and the stem of its results' names.
  Words summary;                      ///< For --help and the tool's tooltip.
  std::string_view icon = "measure";  ///< A file in resources/icons.
  bool is_tool = true;                ///< False for a kind whose command and controls are written by hand.
  ToolSet tool_set = ToolSet::Shapes;

  /// A prompt for each place that it takes. A request gives all of them, or none unless they are needed.
  std::vector<Words> places;
  bool needs_places = false;
  bool follows_edges = false;  ///< Whether its fit heeds the request's `edge`.
  std::vector<MeasureEnd> ends;
  bool needs_cloud = false;  ///< For one that reads the cloud although it has ends and no places.
  /// Binds its options, in the order in which a plan lists them.
  Bindings (*settings)(MeasureRequest& request) = nullptr;
  std::optional<SettingConflict> (*conflict)(const MeasureRequest& request) = nullptr;
  MeshUse mesh_use = MeshUse::Faces;

  std::vector<Quantity> quantities;  ///< The main one first.
  /// Gives the values, and the label and outlines that draw it. A shape that is not there is a failed result.
  Measurement (*fit)(const MeasureInput& input) = nullptr;
  /// How far a place lies from a result's surface. A kind has this when its results have a datum.
  double (*gap_mm)(const Measurement& result, const Eigen::Vector3d& place_mm) = nullptr;

  /// Whether it can be an end of another measurement.
  [[nodiscard]] bool gives_datum() const { return gap_mm != nullptr; }
  /// False for one that is taken from its ends alone.
  [[nodiscard]] bool reads_cloud() const { return ends.empty() || !places.empty() || needs_cloud; }
  /// Whether its first end is a datum frame, which no one click can mean.
  [[nodiscard]] bool ends_in_frame() const { return !ends.empty() && !ends[0].usual->ends.empty(); }
  [[nodiscard]] bool takes_ends(std::size_t count) const {
    return count == ends.size() || (count + 1 == ends.size() && ends.back().optional);
  }
  /// Null when it has none under that key.
  [[nodiscard]] const Quantity* find(std::string_view key) const;
  /// Throws UsageError when it has none under that key.
  [[nodiscard]] const Quantity& quantity(std::string_view key) const;
};

/// Null when there is none.
const MeasureKind* measure_kind_named(std::string_view name);
/// "plane, step, point": of every kind, or of those that give a datum.
std::string measure_kind_names(bool with_datum_only = false);

/// The settings of the request's kind.
Bindings bind_settings(MeasureRequest& request);

/// "Probing form" and "mm" for "probing_form_mm". A Quantity has a better label of its own.
std::string label_from_key(std::string_view key);
std::string_view quantity_unit(std::string_view key);
/// The decimals worth showing.
int quantity_decimals(std::string_view key);

}  // namespace sheetlight

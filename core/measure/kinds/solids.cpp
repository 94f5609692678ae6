#include "core/measure/kinds/common.hpp"
#include "core/measure/kinds/scatter.hpp"
#include "core/measure/volume.hpp"

namespace sheetlight::kinds {
namespace {

/// Every scan has some shadow, and less than this hardly moves a volume.
constexpr double kNotableUnseenShare = 0.05;

constexpr Setting kVolumeBase{.name = "base-z",
                              .label = Words("Volume base"),
                              .help = Words("Measure above this height, and not above the table"),
                              .unit = "mm",
                              .range = {-1e12, 1e12},
                              .unset = Words("The table"),
                              .stored_as = "base_z_mm"};

Measurement measure_solid(const MeasureInput& input) {
  const VolumeResult volume = measure_volume(input.cloud, input.request.base_z_mm);
  if (!volume.failure.empty()) return Measurement::failed(volume.failure);
  Measurement result;
  result.values = Json::object({{"volume_mm3", volume.volume_mm3}, {"closed_mesh", volume.closed_mesh}});
  result.label_mm = volume.top_mm;
  if (volume.closed_mesh) return result;
  result.values.set("area_mm2", volume.area_mm2)
      .set("height_mm", volume.height_mm)
      .set("below_mm3", volume.below_mm3)
      .set("unseen_share", volume.unseen_share)
      .set("base_found", volume.base_found)
      .set("base_mm", input.place_json(volume.base_mm))
      .set("normal", Json::array_of(volume.normal));
  state_scatter(result, volume, input.cloud.points_mm);
  if (!volume.doubt.empty())
    result.warnings.push_back(phrase("{}; {} gives another base", volume.doubt, kVolumeBase));
  if (volume.unseen_share > kNotableUnseenShare) {
    result.warnings.push_back(
        phrase("{:.0f}% of the area was not seen, and was filled in", 100 * volume.unseen_share));
  }
  return result;
}

}  // namespace

const MeasureKind& volume() {
  static const MeasureKind kind{
      .name = "volume",
      .label = Words("Volume"),
      .summary = Words("The volume above the table, or inside a closed mesh"),
      .icon = "volume",
      .settings = [](MeasureRequest& request) { return Bindings{{kVolumeBase, request.base_z_mm}}; },
      .mesh_use = MeshUse::Solid,
      .quantities = {{"volume_mm3", Words("Volume"), Quantity::Role::Size, ""},
                     {"area_mm2", Words("Area")},
                     kHeight,
                     {"below_mm3", Words("Below the base")}},
      .fit = measure_solid};
  return kind;
}

}  // namespace sheetlight::kinds

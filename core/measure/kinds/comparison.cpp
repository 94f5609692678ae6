#include "core/cloud/cloud_file.hpp"
#include "core/measure/compare/compare_settings.hpp"
#include "core/measure/kinds/common.hpp"
#include "core/measure/kinds/scatter.hpp"

namespace sheetlight::kinds {
namespace {

constexpr Setting kReferenceFile{.name = "reference",
                                 .label = Words("Reference"),
                                 .help = Words("A mesh or cloud of what the part should be"),
                                 .shape = "FILE"};

Bindings comparison_settings(MeasureRequest& request) {
  return Bindings{{kReferenceFile, request.reference}} + bind_settings(request.comparison);
}

Measurement measure_deviation(const MeasureInput& input) {
  const Path& path = input.request.reference;
  PointCloud reference = read_cloud(path, input.progress);
  reference.origin_mm -= input.origin_mm;
  if (reference.size() < 3)
    throw InputError(phrase("{} holds no surface to compare with; export it again", path.string()));
  CompareOptions options = input.request.comparison;
  options.box_mm = input.request.box_mm;
  Measurement result;
  try {
    result.comparison =
        std::make_shared<Comparison>(compare(input.cloud, reference, options, input.progress));
  } catch (const InputError& nothing_near) {
    return Measurement::failed(nothing_near.what());
  }
  result.values = to_json(*result.comparison)
                      .set("within_percent", 100 * result.comparison->conforming_share())
                      .set("missing_percent", 100 * result.comparison->missing_share);
  result.warnings = result.comparison->warnings;
  state_scatter(result, *result.comparison);
  return result;
}

}  // namespace

const MeasureKind& comparison() {
  static const MeasureKind kind{.name = "compare",
                                .label = Words("Comparison"),
                                .is_tool = false,
                                .settings = comparison_settings,
                                .mesh_use = MeshUse::Corners,
                                .quantities = {{"within_percent", Words("Within"), Quantity::Role::Share},
                                               kRms,
                                               {"mean_mm", Words("Mean")},
                                               {"p95_mm", Words("95% within"), Quantity::Role::Error},
                                               {"min_mm", Words("Lowest")},
                                               {"max_mm", Words("Highest"), Quantity::Role::Error},
                                               {"missing_percent", Words("Missing"), Quantity::Role::Error}},
                                .fit = measure_deviation};
  return kind;
}

}  // namespace sheetlight::kinds

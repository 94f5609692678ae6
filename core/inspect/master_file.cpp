#include "core/base/phrase.hpp"
#include "core/inspect/whole_part.hpp"

namespace sheetlight {
namespace {

constexpr double kStepsPerMm = 100;
constexpr std::size_t kMostMasterCells = 2000;  // along each side

double number_within(const Json& json, double lowest, double highest) {
  if (json.number() < lowest || json.number() > highest)
    json.reject(phrase("from {} to {}", lowest, highest));
  return json.number();
}

Eigen::Vector3d vector_within(const Json& json, double largest) {
  const Eigen::Vector3d vector(json.numbers(3).data());
  if (vector.cwiseAbs().maxCoeff() > largest) json.reject(phrase("three numbers within {}", largest));
  return vector;
}

}  // namespace

Json to_json(const Master& master) {
  const relief::Layer& heights = master.heights_mm;
  const double lowest = std::round(kStepsPerMm * (heights > relief::kNothing).select(heights, 0).minCoeff());
  Json rows = Json::array();
  for (const auto& row : heights.colwise()) {
    Json steps = Json::array();
    for (const float height : row)
      steps.push(height > relief::kNothing ? std::llround(kStepsPerMm * height - lowest) + 1 : 0);
    rows.push(std::move(steps));
  }
  return Json::object({{"tolerance_mm", master.tolerance_mm},
                       {"up", Json::array_of(master.up)},
                       {"base_mm", Json::array_of(master.base_mm)},
                       {"on_table", master.on_table},
                       {"in_view", master.in_view},
                       {"cell_mm", master.raster.cell_mm},
                       {"lowest_mm", lowest / kStepsPerMm},
                       {"heights", rows}});
}

Master master_from_json(const Json& json) {
  Master master{.up = vector_within(json["up"], 1.01),
                .base_mm = vector_within(json["base_mm"], 1e12),
                .on_table = json["on_table"].boolean(),
                .in_view = json["in_view"].boolean(),
                .tolerance_mm = number_within(json["tolerance_mm"], 1e-3, 1e4)};
  if (master.up.norm() < 0.99) json["up"].reject(phrase("a unit direction"));
  const double lowest_mm = number_within(json["lowest_mm"], -1e4, 1e4);
  const std::vector<Json> rows = json["heights"].items();
  if (rows.empty() || rows.size() > kMostMasterCells || rows[0].size() == 0 ||
      rows[0].size() > kMostMasterCells)
    json["heights"].reject(phrase("1 to {0} rows of 1 to {0} numbers", kMostMasterCells));
  master.raster = {.cell_mm = number_within(json["cell_mm"], 1e-4, 1e3),
                   .columns = static_cast<Eigen::Index>(rows[0].size()),
                   .rows = std::ssize(rows)};
  master.heights_mm = master.raster.empty();
  for (Eigen::Index cell = 0; const Json& row : rows) {
    for (const double steps : row.numbers(rows[0].size())) {
      if (steps < 0 || steps > 1e6) row.reject(phrase("heights from 0 to 1000000"));
      master.heights_mm(cell++) =
          steps == 0 ? relief::kNothing : static_cast<float>(lowest_mm + (steps - 1) / kStepsPerMm);
    }
  }
  return master;
}

}  // namespace sheetlight

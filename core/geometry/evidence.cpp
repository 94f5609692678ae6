#include "core/geometry/evidence.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::calibration {
namespace {

Json rows_of(const Eigen::MatrixXd& matrix) {
  Json rows = Json::array();
  for (const auto& row : matrix.rowwise()) rows.push(Json::array_of(row));
  return rows;
}

Eigen::MatrixXd matrix_from(const Json& json, int rows, int columns) {
  if (std::ssize(json.items()) != rows) json.reject(phrase("{} rows of {} numbers", rows, columns));
  Eigen::MatrixXd matrix(rows, columns);
  for (int i = 0; i < rows; ++i)
    matrix.row(i) = Eigen::RowVectorXd::Map(json.at(i).numbers(columns).data(), columns);
  return matrix;
}

DepthRange depths_from(const Json& json) {
  const std::vector<double> depth_mm = json.numbers(2);
  if (!(depth_mm[0] > 0 && depth_mm[0] <= depth_mm[1])) json.reject(phrase("a near and a far distance"));
  return {depth_mm[0], depth_mm[1]};
}

}  // namespace

Json to_json(const Evidence& evidence) {
  Json json = Json::object();
  json.set_if("measured_step", evidence.measured_step)
      .set_if("flip_axis", evidence.flip_axis)
      .set_if("origin_height_mm", evidence.origin_height_mm);
  json.set_if("unexplained_mm", evidence.unexplained_mm);
  if (evidence.stripe) json.set("stripe", to_json(*evidence.stripe));
  if (evidence.depth_mm) json.set("depth_mm", Json::array_of(*evidence.depth_mm));
  if (evidence.covariance.size() > 0) json.set("covariance", rows_of(evidence.covariance));
  if (evidence.camera_sensitivity.size() > 0)
    json.set("camera_sensitivity", rows_of(evidence.camera_sensitivity));
  if (evidence.observations) json.set("observations", to_json(*evidence.observations));
  return json.add_missing(evidence.extra);
}

Evidence evidence_from_json(const Json& json, int unknowns) {
  Evidence evidence;
  std::vector<std::string_view> understood;
  const auto read = [&](std::initializer_list<std::string_view> keys, const auto& take) {
    try {
      if (!json.has(*keys.begin())) return;
      take(json[*keys.begin()]);
      understood.insert(understood.end(), keys);
    } catch (const InputError& error) {
      evidence.damage = error.what();
    }
  };
  read({"measured_step"}, [&](const Json& value) { evidence.measured_step = value.number(); });
  read({"flip_axis"}, [&](const Json& value) { evidence.flip_axis = value.boolean(); });
  read({"origin_height_mm"}, [&](const Json& value) { evidence.origin_height_mm = value.number(); });
  read({"unexplained_mm"}, [&](const Json& value) { evidence.unexplained_mm = value.number(); });
  read({"stripe"}, [&](const Json& value) { evidence.stripe = stripe_look_from_json(value); });
  read({"depth_mm"}, [&](const Json& value) { evidence.depth_mm = depths_from(value); });
  read({"covariance", "camera_sensitivity"}, [&](const Json& value) {
    evidence.depth_mm = depths_from(json["depth_mm"]);
    Eigen::MatrixXd covariance = matrix_from(value, unknowns, unknowns);
    if (json.has("camera_sensitivity")) {
      // A stale part's is of the lens that the camera had then.
      const Json rows = json["camera_sensitivity"];
      const bool tilted = rows.at(0).size() == std::size_t{kLensUnknowns};
      evidence.camera_sensitivity =
          matrix_from(rows, unknowns, tilted ? kLensUnknowns : kUntiltedLensUnknowns);
    }
    evidence.covariance = std::move(covariance);
  });
  read({"observations"}, [&](const Json& value) { evidence.observations = observations_from_json(value); });
  evidence.extra = json.without(understood);
  return evidence;
}

}  // namespace sheetlight::calibration

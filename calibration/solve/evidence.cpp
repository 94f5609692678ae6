#include "calibration/solve/evidence.hpp"

#include <fmt/core.h>

#include "calibration/solve/bundle/stored_error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::calibration {
namespace {

Json rows_of(const cv::Mat1d& matrix) {
  Json rows = Json::array();
  for (int i = 0; i < matrix.rows; ++i)
    rows.push(Json::array_of(std::vector(matrix[i], matrix[i] + matrix.cols)));
  return rows;
}

cv::Mat1d matrix_from(const Json& json, int rows, int columns) {
  if (std::ssize(json.items()) != rows) json.reject(phrase("{} rows of {} numbers", rows, columns));
  cv::Mat1d matrix(rows, columns);
  for (int i = 0; i < rows; ++i) std::ranges::copy(json.at(i).numbers(columns), matrix[i]);
  return matrix;
}

/// Beyond this many points a stripe is known better than its board's pose, and would only swell the file.
Observations thinned(Observations observations) {
  constexpr std::size_t kMostStripePoints = 250;
  for (View& view : observations.views) {
    std::vector<Eigen::Vector2d>& pixels = view.stripe_px;
    if (pixels.size() <= kMostStripePoints) continue;
    for (std::size_t i = 0; i < kMostStripePoints; ++i)
      pixels[i] = pixels[i * pixels.size() / kMostStripePoints];
    pixels.resize(kMostStripePoints);
  }
  return observations;
}

}  // namespace

std::vector<std::string> stale_parts(const Rig& rig) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < rig.lasers.size(); ++i) {
    if (is_stale(rig.lasers[i].extra)) parts.push_back(fmt::format("laser {}", i));
  }
  if (rig.motion && is_stale(rig.motion->extra)) parts.emplace_back("motion");
  return parts;
}

void replace_camera(Rig& rig, const Camera& camera) {
  rig.camera = camera;
  if (rig.camera_extra.has(kEvidenceKey)) rig.camera_extra.erase(kEvidenceKey);
  for (Laser& laser : rig.lasers) laser.extra.set("stale", true);
  if (rig.motion) rig.motion->extra.set("stale", true);
}

std::optional<Observations> stored_observations(const Json& extra) {
  if (!extra.has(kEvidenceKey) || !extra[kEvidenceKey].has("observations")) return std::nullopt;
  return observations_from_json(extra[kEvidenceKey]["observations"]);
}

void forget_covariance(Json& extra) {
  if (!extra.has(kEvidenceKey) || !extra[kEvidenceKey].is_object()) return;
  Json evidence = extra[kEvidenceKey];
  extra.set(kEvidenceKey, evidence.erase("covariance").erase("camera_sensitivity"));
}

void store_evidence(Json& extra, const StoredError& stored, const Observations& observations, Json more) {
  more.set("depth_mm", Json::array_of(stored.depth_mm));
  more.set("covariance", rows_of(stored.error.covariance));
  if (!stored.error.sensitivity.empty()) more.set("camera_sensitivity", rows_of(stored.error.sensitivity));
  more.set("observations", to_json(thinned(observations)));
  extra.set(kEvidenceKey, std::move(more)).erase("stale");
}

std::optional<StoredError> stored_error(const Json& extra, int size) {
  if (is_stale(extra) || !extra.has(kEvidenceKey) || !extra[kEvidenceKey].has("covariance"))
    return std::nullopt;
  const Json evidence = extra[kEvidenceKey];
  const std::vector<double> depth = evidence["depth_mm"].numbers(2);
  if (!(depth[0] > 0 && depth[0] <= depth[1]))
    evidence["depth_mm"].reject(phrase("a near and a far distance"));
  StoredError stored{{matrix_from(evidence["covariance"], size, size)}, {depth[0], depth[1]}};
  if (evidence.has("camera_sensitivity")) {
    stored.error.sensitivity =
        matrix_from(evidence["camera_sensitivity"], size, std::tuple_size_v<LensTerms>);
  }
  return stored;
}

}  // namespace sheetlight::calibration

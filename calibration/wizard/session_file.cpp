#include <algorithm>

#include "calibration/wizard/session.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::string_view kFormat = "sheetlight-calibration-session";
constexpr std::array<std::string_view, kSteps.size()> kStepNames{"board",  "camera", "laser",
                                                                 "motion", "verify", "save"};

constexpr std::array<std::string_view, 6> kMethodNames{"board",   "direction", "blocks",
                                                       "markers", "robot",     "still"};

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json flat_list(const std::vector<Eigen::Vector2d>& points) {
  Json list = Json::array();
  for (const Eigen::Vector2d& point : points)
    list.push(std::round(point.x() * 1e3) / 1e3).push(std::round(point.y() * 1e3) / 1e3);
  return list;
}

std::vector<Eigen::Vector2d> points_from(const Json& json) {
  const std::vector<double> numbers = json.numbers();
  std::vector<Eigen::Vector2d> points;
  for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) points.emplace_back(numbers[i], numbers[i + 1]);
  return points;
}

Json uncertainty_json(const Uncertainty& uncertainty) {
  return Json::object({{"worst_mm", uncertainty.worst_mm},
                       {"near_mm", uncertainty.near_mm},
                       {"far_mm", uncertainty.far_mm},
                       {"unknown", Json::array_of(uncertainty.unknown)}});
}

void read_uncertainty(const Json& json, Uncertainty& uncertainty) {
  uncertainty.worst_mm = json["worst_mm"].number();
  uncertainty.near_mm = json["near_mm"].number();
  uncertainty.far_mm = json["far_mm"].number();
  for (const Json& part : json["unknown"].items()) uncertainty.unknown.push_back(part.text());
}

/// What the wizard shows of a report.
Json report_json(const Report& report) {
  Json views = Json::array();
  for (const ViewFit& view : report.views) {
    views.push(Json::object({{"name", view.name},
                             {"rms_px", view.rms_px},
                             {"rms_mm", or_null(view.rms_mm)},
                             {"pixels", flat_list(view.pixels)},
                             {"residuals_px", flat_list(view.residuals_px)}}));
  }
  Json rejected = Json::array();
  for (const auto& [name, reason] : report.rejected)
    rejected.push(Json::object({{"name", name}, {"reason", reason}}));
  return Json::object({{"views", views},
                       {"rejected", rejected},
                       {"warnings", Json::array_of(report.warnings)},
                       {"rms_px", report.rms_px},
                       {"held_out_px", or_null(report.held_out_px)},
                       {"rms_mm", or_null(report.rms_mm)},
                       {"held_out_mm", or_null(report.held_out_mm)},
                       {"uncertainty_mm", report.uncertainty ? Json(report.uncertainty->rms_mm) : Json()},
                       {"step", or_null(report.step)}})
      .set_if("uncertainty", report.uncertainty && report.uncertainty->worst_mm > 0
                                 ? std::optional(uncertainty_json(*report.uncertainty))
                                 : std::nullopt);
}

Report report_from(const Json& json) {
  Report report{.rms_px = json["rms_px"].number(),
                .held_out_px = json.number_if("held_out_px"),
                .rms_mm = json.number_if("rms_mm"),
                .held_out_mm = json.number_if("held_out_mm"),
                .step = json.number_if("step")};
  if (json.has("uncertainty_mm")) report.uncertainty = Uncertainty{.rms_mm = json["uncertainty_mm"].number()};
  if (report.uncertainty && json.has("uncertainty"))
    read_uncertainty(json["uncertainty"], *report.uncertainty);
  for (const Json& view : json["views"].items()) {
    ViewFit fit{.name = view["name"].text(),
                .rms_px = view["rms_px"].number(),
                .rms_mm = view.number_if("rms_mm"),
                .pixels = points_from(view["pixels"]),
                .residuals_px = points_from(view["residuals_px"])};
    if (fit.pixels.size() != fit.residuals_px.size())
      view["residuals_px"].reject(phrase("as long as pixels"));
    report.views.push_back(std::move(fit));
  }
  for (const Json& view : json["rejected"].items())
    report.rejected.push_back({view["name"].text(), view["reason"].text()});
  for (const Json& warning : json["warnings"].items()) report.warnings.push_back(warning.text());
  return report;
}

Json set_json(const ViewSet& set) {
  Json pictures = Json::array();
  for (const Path& picture : set.pictures) pictures.push(picture.string());
  return Json::object({{"observations", to_json(set.observations)},
                       {"pictures", pictures},
                       {"report", set.report ? report_json(*set.report) : Json()}});
}

ViewSet set_from(const Json& json) {
  ViewSet set{observations_from_json(json["observations"])};
  for (const Json& picture : json["pictures"].items()) set.pictures.emplace_back(picture.text());
  if (json.has("report")) set.report = report_from(json["report"]);
  return set;
}

}  // namespace

Json Session::to_json() const {
  Json lasers = Json::array();
  for (const ViewSet& set : lasers_) lasers.push(set_json(set));
  Json json = Json::object({{"format", kFormat},
                            {"version", method_ == Method::Board ? 1 : kSessionVersion},
                            {"step", kStepNames[static_cast<std::size_t>(step_)]},
                            {"board", board_.spec()},
                            {"rig", rig_.camera.width > 0 ? sheetlight::to_json(rig_) : Json()},
                            {"live_camera", Json::object({{"serial", live_camera_.serial},
                                                          {"model", live_camera_.model},
                                                          {"width", live_camera_.width},
                                                          {"height", live_camera_.height}})
                                                .set_if("reverse_x", live_camera_.reverse_x)
                                                .set_if("reverse_y", live_camera_.reverse_y)},
                            {"camera", set_json(camera_)},
                            {"lasers", lasers},
                            {"laser", laser_},
                            {"motion", set_json(motion_)},
                            {"turntable", motion_options_.type == MotionType::Turntable},
                            {"expected_step", or_null(motion_options_.expected_step)},
                            {"origin_height_mm", or_null(motion_options_.origin_height_mm)},
                            {"flip_axis", motion_options_.flip_axis},
                            {"table_confirmed", table_confirmed_},
                            {"jointly_refined", jointly_refined_}});
  if (!joint_warnings_.empty()) json.set("joint_warnings", Json::array_of(joint_warnings_));
  return method_ == Method::Board ? json
                                  : json.set("method", kMethodNames[static_cast<std::size_t>(method_)]);
}

Session Session::from_json(const Json& json) {
  json.require_format(kFormat, kSessionVersion);
  Session session(json.has("rig") ? rig_from_json(json["rig"]) : Rig{});
  session.board_ = board_from_json(json["board"]);
  const Json camera = json["live_camera"];
  session.live_camera_ = {camera["serial"].text(), camera["model"].text(),
                          camera["width"].integer_in(0, limits::kPictureSidePx),
                          camera["height"].integer_in(0, limits::kPictureSidePx)};
  if (camera.has("reverse_x")) session.live_camera_.reverse_x = camera["reverse_x"].boolean();
  if (camera.has("reverse_y")) session.live_camera_.reverse_y = camera["reverse_y"].boolean();
  session.camera_ = set_from(json["camera"]);
  for (std::size_t i = 0; i < session.lasers_.size(); ++i)
    session.lasers_[i] = set_from(json["lasers"].at(i));
  session.laser_ = json["laser"].integer_in(0, static_cast<int>(session.rig_.lasers.size()));
  session.motion_ = set_from(json["motion"]);
  session.motion_options_ = {json["turntable"].boolean() ? MotionType::Turntable : MotionType::Linear,
                             json.number_if("expected_step"), json.number_if("origin_height_mm"),
                             json["flip_axis"].boolean()};
  session.table_confirmed_ = json["table_confirmed"].boolean();
  session.jointly_refined_ = json["jointly_refined"].boolean();
  session.unsaved_ = true;
  if (json.has("method")) {
    const auto* method = std::ranges::find(kMethodNames, json["method"].text());
    if (method == kMethodNames.end())
      json["method"].reject("board, direction, blocks, markers, robot or still");
    session.method_ = static_cast<Method>(method - kMethodNames.begin());
  }
  if (json.has("joint_warnings")) {
    for (const Json& warning : json["joint_warnings"].items())
      session.joint_warnings_.push_back(warning.text());
  }

  const auto* name = std::ranges::find(kStepNames, json["step"].text());
  if (name == kStepNames.end()) json["step"].reject(phrase("board, camera, laser, motion, verify or save"));
  session.go_to(kSteps[static_cast<std::size_t>(name - kStepNames.begin())]);
  return session;
}

}  // namespace sheetlight::calibration

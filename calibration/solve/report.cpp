#include "calibration/solve/report.hpp"

#include <fmt/core.h>

#include "calibration/solve/solve.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::calibration {
namespace {

bool turns(const Rig& rig) { return rig.motion && rig.motion->type == MotionType::Turntable; }

std::string text_of(const Eigen::Vector3d& v, int decimals) {
  return fmt::format("({:.{}f}, {:.{}f}, {:.{}f})", v.x(), decimals, v.y(), decimals, v.z(), decimals);
}

}  // namespace

const SettingChoice& lens_choice(LensModel lens) {
  return setting::kLensChoices[1 + static_cast<std::size_t>(lens)];
}

Json to_json(const Result& result) {
  const Report& report = result.report;
  Json rejected = Json::array();
  for (const RejectedView& view : report.rejected) {
    rejected.push(Json::object({{"file", view.name}, {"reason", view.reason}}));
  }
  Json json = Json::object(
      {{"views_used", report.views.size()}, {"views_rejected", rejected}, {"rms_px", report.rms_px}});
  json.set("lens", lens_choice(result.rig.camera.lens).word);
  json.set_if("held_out_px", report.held_out_px);
  json.set("points", report.points);
  json.set_if("rms_mm", report.rms_mm);
  json.set_if("held_out_mm", report.held_out_mm);
  json.set_if("depth_rms_mm", report.depth_rms_mm)
      .set_if("bow_mm", report.bow_mm)
      .set_if("board_bow_mm", report.board_bow_mm)
      .set_if("moved_mm", report.moved_mm)
      .set_if("mm_per_px", report.mm_per_px);
  if (report.step) {
    json.set(turns(result.rig) ? "step_deg" : "step_mm", *report.step);
    json.set(turns(result.rig) ? "step_sigma_deg" : "step_sigma_mm", report.step_sigma);
  }
  if (const auto& uncertainty = report.uncertainty) {
    json.set("uncertainty_mm", uncertainty->rms_mm)
        .set("uncertainty_worst_mm", uncertainty->worst_mm)
        .set("uncertainty_shape_mm", uncertainty->shape_mm)
        .set("uncertainty_unknown", Json::array_of(uncertainty->unknown))
        .set("working_depth_mm", Json::array({uncertainty->near_mm, uncertainty->far_mm}));
  }
  Json views = Json::array();
  for (const ViewFit& view : report.views) {
    Json entry = Json::object({{"file", view.name}, {"rms_px", view.rms_px}});
    entry.set_if("rms_mm", view.rms_mm);
    entry.set_if("position", view.position);
    views.push(std::move(entry));
  }
  json.set("views", views).set("stale", Json::array_of(result.rig.stale_parts()));
  return json.set("rig", geometry_to_json(result.rig));
}

std::string describe(const Result& result) {
  if (!result.solved()) return result.failure + "\n";
  const Report& report = result.report;
  const Rig& rig = result.rig;
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<13}{}\n", label, value);
  };
  if (!report.views.empty())
    line("Views", fmt::format("{} used, {} rejected", report.views.size(), report.rejected.size()));
  for (const RejectedView& view : report.rejected) line("  rejected", view.name + ": " + view.reason);
  line("Camera",
       fmt::format("{}x{}, focal length {:.2f} x {:.2f} px, centre ({:.2f}, {:.2f})", rig.camera.width,
                   rig.camera.height, rig.camera.fx, rig.camera.fy, rig.camera.cx, rig.camera.cy));
  if (rig.camera.lens == LensModel::Fisheye) line("Lens", "a fisheye");
  if (rig.camera.lens == LensModel::Tilted) {
    line("Lens", fmt::format("the sensor is tilted by {:.2f} degrees about x and {:.2f} about y",
                             to_degrees(rig.camera.tilt_rad[0]), to_degrees(rig.camera.tilt_rad[1])));
  }
  if (report.board_bow_mm)
    line("Board", fmt::format("bows by {:.3f} mm, which is allowed for", *report.board_bow_mm));
  for (std::size_t i = 0; i < rig.lasers.size(); ++i) {
    line(fmt::format("Laser {}", i),
         fmt::format("normal {}, distance {:.3f} mm", text_of(rig.lasers[i].normal, 4),
                     rig.lasers[i].distance_mm) +
             (rig.lasers[i].curved() ? ", curved" : ""));
  }
  if (turns(rig)) {
    line("Turntable", fmt::format("axis {}, origin {} mm", text_of(rig.motion->direction, 4),
                                  text_of(*rig.motion->origin_mm, 3)));
  } else if (rig.motion) {
    line("Travel", fmt::format("direction {}", text_of(rig.motion->direction, 4)));
  } else if (rig.robot) {
    line("Robot", fmt::format("the camera is at {} mm on the flange",
                              text_of(rig.robot->flange_from_camera.translation(), 2)));
  }
  if (report.mm_per_px) {
    line(
        "Scale",
        fmt::format(
            "{:.5f} mm a pixel along the stripe, taking the sheet to lean {:.0f} degrees from square to the table",
            *report.mm_per_px, report.lean_deg));
    for (const ViewFit& view : report.views)
      line("  block", fmt::format("{} measures {:.3f} mm", view.name, *view.position));
  }
  if (report.step) {
    line("Step", fmt::format("{:.4f} +/- {:.4f} {} between pictures", *report.step, report.step_sigma,
                             turns(rig) ? "degrees" : "mm"));
  }
  if (report.rms_px > 0)
    line("Board points",
         fmt::format("{:.3f} px RMS", report.rms_px) +
             (report.held_out_px ? fmt::format(", {:.3f} px held out", *report.held_out_px) : ""));
  if (report.rms_mm) {
    line(report.points > 0 ? "Stripe" : "Motion",
         fmt::format("{:.4f} mm RMS", *report.rms_mm) +
             (report.points > 0 ? fmt::format(" over {} points", report.points) : "") +
             (report.held_out_mm ? fmt::format(", {:.4f} mm held out", *report.held_out_mm) : ""));
  }
  if (report.depth_rms_mm) {
    line("", fmt::format("{:.4f} mm RMS along the camera's rays; the sheet bows {:.3f} mm",
                         *report.depth_rms_mm, *report.bow_mm));
  }
  if (report.moved_mm) {
    line("Change", fmt::format("points moved by {:.4f} mm, {} the {:.4f} mm stated before", *report.moved_mm,
                               *report.moved_mm > report.stated_before_mm ? "more than" : "within",
                               report.stated_before_mm));
  }
  if (const auto& uncertainty = report.uncertainty) {
    line("Uncertainty",
         fmt::format("{:.4f} mm (1 sigma; {:.4f} at worst) from {:.0f} to {:.0f} mm in front of the camera",
                     uncertainty->rms_mm, uncertainty->worst_mm, uncertainty->near_mm, uncertainty->far_mm));
    line("", fmt::format("{:.4f} mm of it changes shapes and sizes; the rest moves the whole cloud",
                         uncertainty->shape_mm));
    for (const std::string& part : uncertainty->unknown)
      line("", fmt::format("left out, as unknown: {}", part));
  }
  return text;
}

}  // namespace sheetlight::calibration

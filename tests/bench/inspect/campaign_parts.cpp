#include "tests/bench/inspect/campaign_parts.hpp"

#include <numbers>

#include <fmt/core.h>

namespace sheetlight::bench {
namespace {

constexpr double kFlatnessMm = 0.3;
constexpr double kHoleToleranceMm = 0.15;
constexpr double kHeightToleranceMm = 0.1;
constexpr double kLengthToleranceMm = 0.5;
/// A plan has no limit on how much may be out of view, so its master's tolerance stands for one.
constexpr double kCutMm = 1;

constexpr double kTopMm = 7;  // thicker than the deepest defect
constexpr double kStepMm = 4;
constexpr double kHalfLengthMm = 17;
constexpr double kHalfWidthMm = 11;
constexpr double kFlangeRadiusMm = 20;
constexpr double kBallMm = 12;
constexpr double kLeadMm = 25;
constexpr double kTravelMm = 0.2;

std::vector<sim::Hole> holes_of(PartShape shape) {
  if (shape != PartShape::Flange)
    return {{shape == PartShape::Plate ? 9.0 : -10.0, shape == PartShape::Plate ? 3.0 : 4.0, 5}};
  std::vector<sim::Hole> holes;
  for (int i = 0; i < 6; ++i)
    holes.push_back({14 * std::cos(i * std::numbers::pi / 3), 14 * std::sin(i * std::numbers::pi / 3), 4.5});
  return holes;
}

/// Where the middle of a defect may lie: on the checked face, clear of its holes and of any shadow.
Eigen::AlignedBox2d open_face_of(PartShape shape) {
  using Corner = Eigen::Vector2d;
  switch (shape) {
    case PartShape::Plate: return {Corner(-12, -6), Corner(0, 6)};
    case PartShape::Flange: return {Corner(-4, -4), Corner(4, 4)};
    default: return {Corner(-12, -6), Corner(-6, -4)};
  }
}

class Workshop {
 public:
  explicit Workshop(const PartOrder& order)
      : order_(order), random_(order.seed), holes_(holes_of(order.shape)) {}

  sim::Simulation simulation() {
    const bool shorter = order_.shape == PartShape::Plate && is(Defect::WrongSize);
    const double end_mm = kHalfLengthMm - (shorter ? order_.times_limit * kLengthToleranceMm / 2 : 0);
    body_.shape = sim::Box{
        {-kHalfLengthMm + (shorter ? order_.times_limit * kLengthToleranceMm / 2 : 0), -kHalfWidthMm, 0},
        {end_mm, kHalfWidthMm, kTopMm}};
    if (order_.shape == PartShape::Flange)
      body_.shape = sim::Cylinder{{0, 0, 0}, 2 * kFlangeRadiusMm, kTopMm};
    const double error_mm = is(Defect::WrongSize) ? order_.times_limit * kHeightToleranceMm : 0;
    if (order_.shape == PartShape::Steps)
      scene_.add(sim::Solid{.shape = sim::Box{{5, -kHalfWidthMm, 0},
                                              {kHalfLengthMm, kHalfWidthMm, kTopMm + kStepMm + error_mm}}});
    if (order_.shape == PartShape::Ball)
      scene_.add(sim::Solid{.shape = sim::Ball{{8, 0, kTopMm}, kBallMm + error_mm}});
    drill();
    spoil();
    scene_.add(body_);

    Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
    if (order_.seed != 0) {
      const double x_mm = between(-3, 3);
      const double y_mm = between(-2, 2);
      pose = Eigen::Translation3d(x_mm, y_mm, 0) *
             Eigen::AngleAxisd(between(0, 2 * std::numbers::pi), Eigen::Vector3d::UnitZ());
    }
    const double last_mm = is(Defect::CutScan) ? far_end_mm(pose) - order_.times_limit * kCutMm : kLeadMm;
    const Rig rig = sim::linear_rig(
        {.width = 540, .height = 128, .aim_height_mm = 6, .lead_mm = kLeadMm, .step_mm = kTravelMm});
    sim::RenderOptions render = sim::demo_simulation().options.render;
    render.region = {};
    render.height = 0;
    render.seed = order_.seed + 1;
    return {scene_.placed(pose).add(sim::table()),
            rig,
            {.render = render, .frame_count = std::lround((last_mm + kLeadMm) / kTravelMm)}};
  }

 private:
  [[nodiscard]] bool is(Defect defect) const { return order_.defect == defect; }

  /// The standard's distributions differ between libraries.
  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(random_() >> 11), -53);
  }

  [[nodiscard]] double far_end_mm(const Eigen::Isometry3d& pose) const {
    const Eigen::Vector3d way = pose.linear().row(1).cwiseAbs();
    return pose.translation().y() + (order_.shape == PartShape::Flange
                                         ? kFlangeRadiusMm
                                         : way.x() * kHalfLengthMm + way.y() * kHalfWidthMm);
  }

  void drill() {
    const std::size_t spoilt = random_() % holes_.size();
    const double error_mm = order_.times_limit * kHoleToleranceMm;
    for (std::size_t i = 0; i < holes_.size(); ++i) {
      const auto [x_mm, y_mm, diameter_mm] = holes_[i];
      if (i == spoilt && is(Defect::MissingHole)) continue;
      const bool wider = i == spoilt && is(Defect::WrongSize) && order_.shape == PartShape::Flange;
      const double half_mm = i == spoilt && is(Defect::OvalHole) ? error_mm / 2 : 0;
      for (const double side : {-1.0, 1.0}) {
        body_.cuts.emplace_back(sim::Cylinder{
            {x_mm + side * half_mm, y_mm, -1}, diameter_mm + (wider ? error_mm : 0), kTopMm + 2});
        if (half_mm == 0) break;
      }
      if (half_mm > 0)
        body_.cuts.emplace_back(sim::Box{{x_mm - half_mm, y_mm - diameter_mm / 2, -1},
                                         {x_mm + half_mm, y_mm + diameter_mm / 2, kTopMm + 1}});
    }
  }

  void spoil() {
    const Eigen::AlignedBox2d face = open_face_of(order_.shape);
    const double x = between(face.min().x(), face.max().x());
    const double y = between(face.min().y(), face.max().y());
    const double depth_mm = order_.times_limit * kFlatnessMm;
    const double floor_mm = kTopMm - depth_mm;
    if (is(Defect::Dent)) {
      const double radius_mm = (9 + depth_mm * depth_mm) / (2 * depth_mm);  // 6 mm wide
      body_.cuts.emplace_back(sim::Ball{{x, y, floor_mm + radius_mm}, 2 * radius_mm});
    }
    if (is(Defect::Pit)) body_.cuts.emplace_back(sim::Cylinder{{x, y, floor_mm}, 2, depth_mm + 1});
    if (is(Defect::Scratch))
      body_.cuts.emplace_back(sim::Box{{x - 4, y - 0.5, floor_mm}, {x + 4, y + 0.5, kTopMm + 1}});
    if (is(Defect::Burr))
      scene_.add(sim::Solid{.shape = sim::Box{{x - 1.5, y - 0.5, 1}, {x + 1.5, y + 0.5, kTopMm + depth_mm}}});
    if (is(Defect::Chip)) {
      const bool round = order_.shape == PartShape::Flange;
      const double edge_mm = round ? -kFlangeRadiusMm : -kHalfWidthMm;
      const double middle_mm = round ? 0 : x;
      body_.cuts.emplace_back(
          sim::Box{{middle_mm - 2.5, edge_mm - 1, floor_mm}, {middle_mm + 2.5, edge_mm + 3.5, kTopMm + 1}});
    }
  }

  const PartOrder& order_;
  std::mt19937_64 random_;
  std::vector<sim::Hole> holes_;
  sim::Solid body_;
  sim::Scene scene_;
};

}  // namespace

sim::Simulation simulation_of(const PartOrder& order) { return Workshop(order).simulation(); }

std::string measurements_of(PartShape shape) {
  std::string json =
      fmt::format(R"([{{"name": "Face", "type": "plane", "at_mm": [-3, 1, {}], "checks": [{{"max": {}}}]}})",
                  kTopMm, kFlatnessMm);
  const auto add = [&](const std::string& name, std::string_view type, const std::string& where,
                       double nominal, double tolerance) {
    json +=
        fmt::format(R"(, {{"name": "{}", "type": "{}", {}, "checks": [{{"nominal": {}, "tolerance": {}}}]}})",
                    name, type, where, nominal, tolerance);
  };
  for (int number = 1; const auto [x_mm, y_mm, diameter_mm] : holes_of(shape))
    add(fmt::format("Hole {}", number++), "hole", fmt::format(R"("at_mm": [{}, {}, {}])", x_mm, y_mm, kTopMm),
        diameter_mm, kHoleToleranceMm);
  if (shape == PartShape::Steps)
    add("Step", "step", fmt::format(R"("at_mm": [[-3, 1, {}], [11, 0, {}]])", kTopMm, kTopMm + kStepMm),
        kStepMm, kHeightToleranceMm);
  if (shape == PartShape::Ball)
    add("Ball", "sphere", fmt::format(R"("at_mm": [8, 0, {}])", kTopMm + kBallMm / 2), kBallMm,
        kHeightToleranceMm);
  if (shape == PartShape::Plate) {
    constexpr double kClickMm = kHalfLengthMm - 0.5;
    for (const int side : {-1, 1})
      json += fmt::format(R"(, {{"name": "End {}", "type": "point", "at_mm": [{}, -5, {}]}})", side,
                          side * kClickMm, kTopMm);
    add("Length", "distance", R"("between": ["End -1", "End 1"])", 2 * kClickMm, kLengthToleranceMm);
  }
  return json + "]";
}

}  // namespace sheetlight::bench

#include "core/profile_tools/descriptions.hpp"

#include <algorithm>

#include "core/cloud/cloud_settings.hpp"

namespace sheetlight {
namespace {

constexpr SettingChoice kAnchorChoices[]{
    {"position", Words("Position")}, {"line", Words("Line")},     {"angle", Words("Angle")},
    {"step", Words("Step")},         {"circle", Words("Circle")}, {"groove", Words("Groove")},
    {"gap", Words("Gap")},           {"bead", Words("Bead")},     {"area", Words("Area")}};
constexpr Setting kProfileAnchor{
    .name = "anchor",
    .label = Words("Anchor"),
    .help = Words("Another tool, which is found first and carries the range with it"),
    .unset = Words("None"),
    .choices = kAnchorChoices};
constexpr Setting kAnchorRange{.name = "anchor-range",
                               .label = Words("Anchor's range"),
                               .help = Words("The part of each profile in which the anchor is looked for"),
                               .unit = "mm",
                               .shape = "X0:X1",
                               .unset = Words("All"),
                               .stored_as = "anchor_range_mm"};
constexpr SettingChoice kFeatureChoices[]{{"highest", Words("Highest")},
                                          {"lowest", Words("Lowest")},
                                          {"leftmost", Words("Leftmost")},
                                          {"rightmost", Words("Rightmost")},
                                          {"mean", Words("Mean")}};
constexpr Setting kProfileFeature{.name = "feature",
                                  .label = Words("Position of"),
                                  .help = Words("The point that a position means, also as an anchor"),
                                  .choices = kFeatureChoices};
constexpr Setting kAreaBase{.name = "base-z",
                            .label = Words("Base"),
                            .help = Words("The height from which the area counts"),
                            .unit = "mm",
                            .decimals = 3,
                            .unset = Words("The surface"),
                            .stored_as = "base_z_mm"};
constexpr Setting kEdgeDepth{.name = "edge-depth",
                             .label = Words("Edge depth"),
                             .help = Words("Between rounded edges, take the gap this far below each face"),
                             .unit = "mm",
                             .range = kAboveZero,
                             .unset = Words("Where they end"),
                             .stored_as = "edge_depth_mm"};
constexpr Setting kAlignProfile{.name = "align",
                                .label = Words("Align first"),
                                .help = Words("Shift and turn each profile onto the master first")};
constexpr Setting kStretch{.name = "stretch",
                           .label = Words("Stretch"),
                           .help = Words("Where a cloud's sections begin and end, along their direction"),
                           .unit = "mm",
                           .shape = "FROM:TO",
                           .unset = Words("All"),
                           .stored_as = "stretch_mm"};
constexpr Setting kEvery{.name = "every",
                         .label = Words("Every"),
                         .help = Words("The distance from one of a cloud's sections to the next"),
                         .unit = "mm",
                         .range = kAboveZero,
                         .unset = Words("Row"),
                         .stored_as = "every_mm"};

Binding bind_profile_range(const Setting& setting, std::optional<ProfileRange>& range) {
  return Binding::through<std::optional<ProfileRange>>(
      setting, [&range] { return range; },
      [&range](const std::optional<ProfileRange>& ends) {
        range = ends ? std::optional(ProfileRange{std::ranges::min(*ends), std::ranges::max(*ends)})
                     : std::nullopt;
      });
}

std::vector<ProfileShapeInfo> describe_profile_shapes() {
  using enum ProfileValue;
  const ProfileQuantity height{Height, "height_mm", Words("Height")};
  const ProfileQuantity width{Width, "width_mm", Words("Width")};
  const ProfileQuantity angle{Angle, "angle_deg", Words("Angle")};
  const ProfileQuantity area{Area, "area_mm2", Words("Area")};
  const ProfileQuantity flush{Flush, "flush_mm", Words("Flush")};
  const ProfileQuantity form{Form, "form_mm", Words("Form"), true};
  const ProfileQuantity rms{Rms, "rms_mm", Words("RMS"), true};
  const ProfileQuantity missing{Missing, "missing_percent", Words("Unseen"), true};
  std::vector<ProfileShapeInfo> shapes{
      {ProfileShape::Position,
       "position",
       Words("Position"),
       Words("The highest, lowest or outermost point of a profile"),
       {}},
      {ProfileShape::Line,
       "line",
       Words("Line"),
       Words("The slope and straightness of a profile's longest face"),
       {angle, height, {Length, "length_mm", Words("Length")}, form, rms}},
      {ProfileShape::Angle,
       "angle",
       Words("Angle"),
       Words("The angle that two faces of a profile enclose"),
       {angle, {Supplement, "supplement_deg", Words("Supplement")}}},
      {ProfileShape::Step,
       "step",
       Words("Step"),
       Words("The height between two parallel faces of a profile"),
       {height, angle}},
      {ProfileShape::Circle,
       "circle",
       Words("Circle"),
       Words("The radius and centre of an arc in a profile"),
       {{Radius, "radius_mm", Words("Radius")},
        {Diameter, "diameter_mm", Words("Diameter")},
        angle,
        form,
        rms}},
      {ProfileShape::Groove,
       "groove",
       Words("Groove"),
       Words("The depth and width of a V, U or square groove"),
       {{Depth, "depth_mm", Words("Depth")}, width, area, angle}},
      {ProfileShape::Gap,
       "gap",
       Words("Gap"),
       Words("The gap and flush between two panels"),
       {{Gap, "gap_mm", Words("Gap")}, flush, angle}},
      {ProfileShape::Bead,
       "bead",
       Words("Bead"),
       Words("The height, width and undercut of a weld or a glue bead"),
       {height, width, {Undercut, "undercut_mm", Words("Undercut"), true}, area, flush}},
      {ProfileShape::Area,
       "area",
       Words("Area"),
       Words("The area between a profile and its base"),
       {area, {Above, "above_mm2", Words("Above")}, {Below, "below_mm2", Words("Below")}, missing}},
      {ProfileShape::Master,
       "master",
       Words("Master"),
       Words("How far a profile departs from a master profile"),
       {{Deviation, "deviation_mm", Words("Deviation"), true}, rms, missing}}};
  for (ProfileShapeInfo& shape : shapes) {
    shape.quantities.insert(shape.quantities.end(), {{Z, "z_mm", Words("z")},
                                                     {X, "x_mm", Words("x")},
                                                     {OffsetX, "offset_x_mm", Words("x from the anchor")},
                                                     {OffsetZ, "offset_z_mm", Words("z from the anchor")}});
  }
  return shapes;
}

}  // namespace

const ProfileQuantity* ProfileShapeInfo::find(std::string_view key) const {
  const auto found = std::ranges::find(quantities, key, &ProfileQuantity::key);
  return found == quantities.end() ? nullptr : &*found;
}

std::span<const ProfileShapeInfo> profile_shapes_described() {
  static const std::vector<ProfileShapeInfo> shapes = describe_profile_shapes();
  return shapes;
}

const ProfileShapeInfo& described(ProfileShape shape) {
  return profile_shapes_described()[static_cast<std::size_t>(shape)];
}

Bindings bind_settings(ProfileTool& tool) {
  Bindings bindings{bind_profile_range(setting::kProfileRange, tool.range_mm),
                    {kProfileAnchor, tool.anchor},
                    bind_profile_range(kAnchorRange, tool.anchor_range_mm),
                    {kProfileFeature, tool.feature}};
  if (tool.shape == ProfileShape::Area) bindings.emplace_back(kAreaBase, tool.base_z_mm);
  if (tool.shape == ProfileShape::Gap) bindings.emplace_back(kEdgeDepth, tool.edge_depth_mm);
  if (tool.shape == ProfileShape::Master) bindings.emplace_back(kAlignProfile, tool.align);
  return bindings;
}

Bindings bind_settings(Sectioning& sectioning) {
  return {bind_direction(setting::kAlong, sectioning.along),
          bind_profile_range(kStretch, sectioning.stretch_mm),
          {kEvery, sectioning.every_mm}};
}

}  // namespace sheetlight

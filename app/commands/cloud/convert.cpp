#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/height_map.hpp"
#include "core/cloud/profile_csv.hpp"

namespace sheetlight::cli {
namespace {

class Convert : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "A PLY, PCD, XYZ, CSV, STL or OBJ file, or a height map")
        .required();
    output_
        .describe(arguments,
                  "Its extension names the format; .png is a 16-bit height map, and .tif one of floats")
        .required();
    arguments.add("--scale", "FACTOR", scale_,
                  "Multiply lengths: 1000 for a file in metres, 25.4 for inches");
    arguments.add("--frame", "N", frame_, "Write only this frame's profile");
    arguments.add("--laser", "N", laser_, "The laser of that profile (default: the scan's first)");
    arguments.add("--cell", "MM", map_.cell_mm,
                  "The side of a height map's pixel (default: the points' spacing)");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const bool to_map = names_height_picture(output_.path);
    if (!(scale_ > 0)) throw UsageError(fmt::format("--scale is {:g}, but must be above 0", scale_));
    if (laser_ && !frame_) throw UsageError("--laser chooses a profile together with --frame; add --frame N");
    if (frame_ && *frame_ < 0) {
      throw UsageError(fmt::format("--frame is {}, but frames count from 0", *frame_));
    }
    to_map ? require_writable(output_.path) : require_cloud_output(output_.path, true);

    PointCloud cloud = input_.load(path_, context).cloud;
    rescale(cloud, scale_);
    if (frame_) cloud = profile_of(cloud, static_cast<std::uint64_t>(*frame_), laser_);
    if (to_map) return write_map(cloud);
    if (frame_ && lower_extension(output_.path) == ".csv") return write_profile(cloud);
    Outcome outcome;
    output_.write(cloud, context, outcome);
    return outcome;
  }

 private:
  [[nodiscard]] Outcome write_profile(const PointCloud& profile) const {
    write_profile_csv(output_.path, profile);
    return {
        Json::object({{"output", output_.path.string()}, {"points", profile.size()}, {"faces", 0}}),
        fmt::format("Wrote the {} points of frame {} to {}", profile.size(), *frame_, output_.path.string())};
  }

  [[nodiscard]] Outcome write_map(const PointCloud& cloud) const {
    const HeightMap map = make_height_map(cloud, map_);
    const HeightScale scale = write_height_map(output_.path, map);
    return {Json::object({{"output", output_.path.string()},
                          {"width", map.width},
                          {"height", map.height},
                          {"cell_mm", map.cell_mm},
                          {"offset_mm", scale.offset_mm},
                          {"step_mm", scale.step_mm}}),
            fmt::format("Wrote {0} x {1} pixels of {2:.4g} mm to {3}, and its scale to {3}.json\n"
                        "z = {4:.6f} + {5:.6g} x value, in mm; {6} is not seen",
                        map.width, map.height, map.cell_mm, output_.path.string(), scale.offset_mm,
                        scale.step_mm, lower_extension(output_.path) == ".png" ? "0" : "NaN")};
  }

  Path path_;
  CloudInput input_;
  CloudOutput output_;
  double scale_ = 1;
  std::optional<std::int64_t> frame_;
  std::optional<int> laser_;
  HeightMapOptions map_;
};

const Registration<Convert> kConvert(
    "convert", "Write a cloud or mesh in another format, as a height map, or one profile of it");

}  // namespace
}  // namespace sheetlight::cli

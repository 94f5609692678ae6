#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/commands/vision/pictures.hpp"
#include "core/vision/overlay.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight::cli {
namespace {

Json to_json(const Circle& circle) {
  return Json::object({{"x", rounded(circle.x_px)},
                       {"y", rounded(circle.y_px)},
                       {"radius", rounded(circle.radius_px)},
                       {"semi_major", rounded(circle.semi_major_px)},
                       {"semi_minor", rounded(circle.semi_minor_px)},
                       {"angle_deg", rounded(circle.angle_deg)},
                       {"coverage", rounded(circle.coverage)},
                       {"rms_px", rounded(circle.rms_px)},
                       {"polarity", circle.dark ? "dark" : "bright"}});
}

class Circles final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("IMAGE", "FILE", picture_, "The picture to search").required();
    arguments.custom("--radius", "MIN:MAX", "The radii to look for, in pixels (default 4:30)",
                     [this](const std::string& text) {
                       const std::vector<double> radii = parse_numbers(text, 2, ':');
                       if (radii[0] < 0 || radii[1] < radii[0])
                         throw UsageError("must be MIN:MAX with 0 <= MIN <= MAX");
                       options_.min_radius_px = radii[0];
                       options_.max_radius_px = radii[1];
                     });
    arguments.choice<Polarity>(
        "--polarity", options_.polarity,
        {{"any", Polarity::Any}, {"dark", Polarity::Dark}, {"bright", Polarity::Bright}},
        "Only dots darker, or brighter, than their surroundings");
    arguments.add("--contrast", "LEVELS", options_.min_contrast, "The weakest edge, of 255 (default 12)");
    arguments.add("--coverage", "SHARE", options_.min_coverage,
                  "How much of an outline must be seen (default 0.6)");
    arguments.add("--axis-ratio", "RATIO", options_.min_axis_ratio, "The flattest ellipse (default 0.5)");
    arguments.add("--max-circles", "N", options_.max_circles, "How many to report at most (default 4096)");
    arguments.add("-o,--output", "PNG", output_, "Write the picture with the circles drawn on it");
  }

  Outcome run(Context& context) override {
    options_.validate();
    require_png_output(output_);
    const Image picture = read_at_own_depth(picture_);
    const auto backend = context.backend();
    const FoundCircles found = backend->make_vision()->find_circles(picture.view(), options_);
    if (found.capped) {
      context.warn(
          fmt::format("{} has more than {} circles, and only the best are listed; raise --max-circles",
                      picture_.string(), options_.max_circles));
    }
    if (output_) write_png(*output_, draw_circles(picture.view(), found.circles).view());

    Json circles = Json::array();
    std::string text =
        fmt::format("{} circle{}\n", found.circles.size(), found.circles.size() == 1 ? "" : "s");
    if (!found.circles.empty()) text += "        x         y   radius    major    minor  angle  seen\n";
    for (const Circle& circle : found.circles) {
      circles.push(to_json(circle));
      text += fmt::format("{:9.3f} {:9.3f} {:8.3f} {:8.3f} {:8.3f} {:6.1f} {:4.0f}%  {}\n", circle.x_px,
                          circle.y_px, circle.radius_px, circle.semi_major_px, circle.semi_minor_px,
                          circle.angle_deg, 100 * circle.coverage, circle.dark ? "dark" : "bright");
    }
    return {Json::object({{"backend", backend->name()}, {"circles", circles}, {"capped", found.capped}}),
            text};
  }

 private:
  Path picture_;
  std::optional<Path> output_;
  CircleOptions options_;
};

const Registration<Circles> kCircles("circles", "Find round and elliptical dots and holes in a picture");

}  // namespace
}  // namespace sheetlight::cli

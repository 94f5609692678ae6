#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/commands/vision/pictures.hpp"
#include "core/vision/overlay.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight::cli {
namespace {

class MatchPictures final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("FIRST", "FILE", first_, "A picture").required();
    arguments.add("SECOND", "FILE", second_, "Another view of the same thing").required();
    arguments.add("--features", "N", options_.max_features,
                  "How many to find in each picture (default 2000)");
    arguments.add("--levels", "N", options_.levels, "Sizes to search, each 1.2 times smaller (default 8)");
    arguments.add("--contrast", "LEVELS", options_.min_contrast, "The weakest corner, of 255 (default 20)");
    arguments.add("-o,--output", "PNG", output_, "Write the pictures side by side with the matches drawn");
  }

  Outcome run(Context& context) override {
    options_.validate();
    require_png_output(output_);
    const Image first_picture = read_at_own_depth(first_);
    const Image second_picture = read_at_own_depth(second_);
    const auto backend = context.backend();
    const auto vision = backend->make_vision();
    const auto features_of = [&](const Image& picture, const Path& path) {
      Features features = vision->find_features(picture.view(), options_);
      if (features.keypoints.empty()) {
        context.warn(fmt::format(
            "{} has no corner of contrast {}; lower --contrast, or use a larger or more detailed picture",
            path.string(), options_.min_contrast));
      }
      return features;
    };
    const Features first = features_of(first_picture, first_);
    const Features second = features_of(second_picture, second_);
    const std::vector<Match> matches = vision->match(first.descriptors, second.descriptors);
    if (output_) {
      write_png(*output_,
                draw_matches(first_picture.view(), first, second_picture.view(), second, matches).view());
    }

    Json pairs = Json::array();
    Json distances = Json::array();
    for (const Match& match : matches) {
      const Keypoint& from = first.keypoints[match.first];
      const Keypoint& to = second.keypoints[match.second];
      pairs.push(Json::array({rounded(from.x_px), rounded(from.y_px), rounded(to.x_px), rounded(to.y_px)}));
      distances.push(match.distance);
    }
    return {Json::object({{"backend", backend->name()},
                          {"features", Json::array({first.keypoints.size(), second.keypoints.size()})},
                          {"capped", Json::array({first.capped, second.capped})},
                          {"matches", pairs},
                          {"distances", distances}}),
            fmt::format("{} mutual matches between {} and {} features (--json lists them, -o draws them)\n",
                        matches.size(), first.keypoints.size(), second.keypoints.size())};
  }

 private:
  Path first_;
  Path second_;
  std::optional<Path> output_;
  FeatureOptions options_;
};

const Registration<MatchPictures> kMatch("match", "Match the ORB features of two pictures");

}  // namespace
}  // namespace sheetlight::cli

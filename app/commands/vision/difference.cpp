#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/commands/vision/pictures.hpp"
#include "core/pictures/picture_pair.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight::cli {
namespace {

class Subtract final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("FIRST", "FILE", first_, "A picture, such as one with the laser on").required();
    arguments.add("SECOND", "FILE", second_, "The picture to subtract from it").required();
    arguments.flag("--saturating", saturating_,
                   "Write black where SECOND is brighter, not the absolute difference");
    arguments.add("--threshold", "LEVELS", threshold_levels_,
                  "The change, of 255, that counts as motion (default 16)");
    arguments.add("-o,--output", "PNG", output_, "Write the difference");
  }

  Outcome run(Context& context) override {
    require_png_output(output_);
    const PicturePair pair = read_picture_pair(first_, second_);
    for (const std::string& warning : pair.warnings) context.warn(warning);
    const auto backend = context.backend();
    const auto vision = backend->make_vision();
    const PictureChange change =
        vision->change(pair.at_own_depth(pair.first), pair.at_own_depth(pair.second), threshold_levels_);
    if (output_) {
      const Difference kind = saturating_ ? Difference::Saturating : Difference::Absolute;
      write_png(*output_, vision->difference(pair.first.view(), pair.second.view(), kind).view());
    }
    return {
        Json::object({{"backend", backend->name()},
                      {"mean_levels", change.mean_levels},
                      {"changed_share", change.changed_share},
                      {"still", change.still()}}),
        fmt::format(
            "{}: the mean difference is {:.2f} levels, and {:.2f}% of the picture changed by more than {}\n",
            change.still() ? "Still" : "Changed", change.mean_levels, 100 * change.changed_share,
            threshold_levels_)};
  }

 private:
  Path first_;
  Path second_;
  std::optional<Path> output_;
  bool saturating_ = false;
  int threshold_levels_ = Vision::kChangeLevels;
};

const Registration<Subtract> kDifference("difference",
                                         "Subtract two pictures, and tell whether anything moved");

}  // namespace
}  // namespace sheetlight::cli

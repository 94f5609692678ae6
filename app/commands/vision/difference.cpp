#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/commands/vision/pictures.hpp"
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
    Image first = read_picture(first_);
    Image second = read_picture(second_);
    if (first.width() != second.width() || first.height() != second.height()) {
      throw InputError(fmt::format("{} is {}x{}, but {} is {}x{}; use pictures of one size", second_.string(),
                                   second.width(), second.height(), first_.string(), first.width(),
                                   first.height()));
    }
    if (first.format() != second.format()) {
      const PixelFormat richer =
          bits_per_pixel(first.format()) > bits_per_pixel(second.format()) ? first.format() : second.format();
      context.warn(fmt::format("{} is {} and {} is {}, so both were read as {}", first_.string(),
                               name_of(first.format()), second_.string(), name_of(second.format()),
                               name_of(richer)));
      first = convert(first.view(), richer);
      second = convert(second.view(), richer);
    }
    const auto backend = context.backend();
    const auto vision = backend->make_vision();
    ImageView before = at_own_depth(first.view());
    ImageView after = at_own_depth(second.view());
    before.format = after.format =
        bit_depth(before.format) > bit_depth(after.format) ? before.format : after.format;
    const PictureChange change = vision->change(before, after, threshold_levels_);
    if (output_) {
      const Difference kind = saturating_ ? Difference::Saturating : Difference::Absolute;
      write_png(*output_, vision->difference(first.view(), second.view(), kind).view());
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

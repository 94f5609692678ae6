#include <cmath>

#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "core/pictures/pictures.hpp"
#include "core/profile/find_stripe.hpp"

namespace sheetlight::cli {
namespace {

/// The picture at half brightness, with selected peaks in cyan and rejected ones in yellow.
Image draw(const ImageView& picture, const Stripe& stripe) {
  Image drawing = convert(picture, PixelFormat::Rgb8);
  for (std::size_t i = 0; i < drawing.bytes().size(); ++i) drawing.data()[i] /= 2;
  for (int slot = 0; slot < std::ssize(stripe.peaks); ++slot) {
    const Peak& peak = stripe.peaks[slot];
    if (peak.state == PeakState::None) continue;
    const int line = slot / stripe.peaks_per_line;
    const bool across = stripe.direction == StripeDirection::Across;
    const int at = std::clamp(static_cast<int>(std::lround(peak.position_px)), 0,
                              (across ? picture.height : picture.width) - 1);
    std::uint8_t* pixel = drawing.row(across ? at : line) + 3 * (across ? line : at);
    const bool selected = peak.state == PeakState::Selected;
    pixel[0] = selected ? 0 : 255;
    pixel[1] = 255;
    pixel[2] = selected ? 255 : 0;
  }
  return drawing;
}

class FindStripe final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("PICTURE", "", picture_, "A picture with the laser on").required();
    arguments.add("-o,--output", "OUT.png", output_, "Draw the peaks over the picture");
    arguments.add("--background", "PICTURE", background_, "Subtract this laser-off picture first");
    arguments.choice<StripeDirection>("--direction", direction_,
                                      {{"across", StripeDirection::Across}, {"down", StripeDirection::Down}},
                                      "How the stripe runs (default: from the picture)");
    arguments.add(bind_settings(options_), "Stripe");
  }

  Outcome run(Context& /*context*/) override {
    options_.validate();
    const Image picture = read_picture(picture_);
    const Image background = background_ ? read_picture(*background_) : Image();
    const ImageView laser_off = background.view();
    const Stripe stripe =
        find_stripe(picture.view(), options_, direction_, background_ ? &laser_off : nullptr);
    if (output_) write_png(*output_, draw(picture.view(), stripe).view());

    Json peaks = Json::array();
    for (int slot = 0; slot < std::ssize(stripe.peaks); ++slot) {
      const Peak& peak = stripe.peaks[slot];
      if (peak.state != PeakState::Selected) continue;
      peaks.push(Json::object({{"line", slot / stripe.peaks_per_line},
                               {"position_px", double{peak.position_px}},
                               {"intensity", peak.intensity},
                               {"width_px", double{peak.width_px()}},
                               {"confidence", peak.confidence / 255.0},
                               {"saturated", peak.saturated}}));
    }
    const bool across = stripe.direction == StripeDirection::Across;
    return {
        .json = Json::object(
            {{"direction", across ? "across" : "down"}, {"lines", stripe.line_count()}, {"peaks", peaks}}),
        .text =
            fmt::format("{} peaks in {} {}", peaks.size(), stripe.line_count(), across ? "columns" : "rows")};
  }

 private:
  Path picture_;
  std::optional<Path> output_;
  std::optional<Path> background_;
  std::optional<StripeDirection> direction_;
  ProfileOptions options_;
};

const Registration<FindStripe> kStripe("stripe", "Find the stripe in one picture, and draw it");

}  // namespace
}  // namespace sheetlight::cli

#include "app/commands/calibrate/calibrate.hpp"
#include "core/base/text.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class CalibrateHeights final : public Command {
 public:
  void describe(Arguments& arguments) override {
    const auto add_block = [this](const std::string& text) {
      const std::size_t equals = text.find('=');
      const std::optional<double> height_mm = parse_number(std::string_view(text).substr(0, equals));
      if (!height_mm || *height_mm <= 0 || equals >= text.size() - 1)
        throw UsageError("must be MM=PICTURE with a height above 0, such as 10=ten.png");
      pictures_.push_back({*height_mm, text.substr(equals + 1)});
    };
    arguments
        .custom("blocks", "MM=PICTURE",
                "The stripe over the table and a block that high; two heights or more", add_block)
        .repeated()
        .required();
    arguments.add("--rig", "RIG", rig_, "A rig with the camera; without one, give --scale");
    arguments.add(Binding{setting::kStripeScale, mm_per_px_});
    describe_output(arguments, output_);
    arguments.add(bind_settings(stripe_), "Stripe");
  }

  Outcome run(Context& context) override {
    if (!rig_ && !mm_per_px_) throw UsageError("give --rig with a calibrated camera, or --scale");
    stripe_.validate();
    require_writable(output_);
    return conclude(
        calibrate_heights(pictures_, rig_ ? read_rig(*rig_) : Rig{}, mm_per_px_, stripe_, context.progress()),
        {}, output_, context);
  }

 private:
  std::vector<BlockPicture> pictures_;
  std::optional<Path> rig_;
  std::optional<double> mm_per_px_;
  ProfileOptions stripe_;
  Path output_;
};

const Registration<CalibrateHeights> kHeights(
    "calibrate heights", "Find the sheet and the table from blocks of known height, without a board");

}  // namespace
}  // namespace sheetlight::cli

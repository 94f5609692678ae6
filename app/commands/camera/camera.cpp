#include <thread>

#include <fmt/core.h>

#include "acquisition/camera/stripe_tuning.hpp"
#include "acquisition/sources/open_source.hpp"
#include "acquisition/sources/saved_pictures.hpp"
#include "app/cli/command.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight::cli {
namespace {

/// Pictures are kept in memory until all are taken, so that writing them costs no frame.
constexpr int kMostPictures = 1000;

void add_line(Outcome& outcome, const std::string& line) {
  outcome.text.append(outcome.text.empty() ? "" : "\n").append(line);
}

void list_feature(Outcome& outcome, const CameraFeature& feature, int depth) {
  std::string line = std::string(2 * static_cast<std::size_t>(depth), ' ') + feature.name;
  if (feature.readable)
    line += fmt::format(" = {}{}{}", feature.value, feature.unit.empty() ? "" : " ", feature.unit);
  if (feature.range)
    line += fmt::format("  ({:.10g} to {:.10g})", feature.range->lowest, feature.range->highest);
  for (const std::string& choice : feature.choices)
    line += (&choice == feature.choices.data() ? "  (" : ", ") + choice;
  if (!feature.choices.empty()) line += ')';
  if (feature.type == FeatureType::Command) line += "  (command)";
  if (feature.readable && !feature.writable) line += "  (read only)";
  add_line(outcome, line);
  for (const CameraFeature& child : feature.children) list_feature(outcome, child, depth + 1);
}

void summarise(Outcome& outcome, CameraControl& camera) {
  const CameraIdentity identity = camera.identity();
  const CameraState state = camera.state();
  const CameraSettings& settings = state.settings;
  add_line(outcome, fmt::format("{}: {} {}, serial {}, {}x{} pixels", identity.source, identity.vendor,
                                identity.model, identity.serial, state.sensor_width, state.sensor_height));
  if (settings.exposure_us) add_line(outcome, fmt::format("  exposure      {:g} us", *settings.exposure_us));
  if (settings.gain_db) add_line(outcome, fmt::format("  gain          {:.3g} dB", *settings.gain_db));
  if (settings.gain_raw)
    add_line(outcome, fmt::format("  gain          {:g} of the camera's own steps", *settings.gain_raw));
  if (const std::optional<double> set = settings.frames_per_s) {
    const std::string real = fmt::format("{:.5g}", state.real_frames_per_s.value_or(*set));
    std::string line = fmt::format("  frame rate    {} frames/s", real);
    if (real != fmt::format("{:.5g}", *set)) line += fmt::format(", though set to {:.5g}", *set);
    add_line(outcome, state.limits_rate ? line : line + ", as fast as it can");
  }
  add_line(outcome, "  trigger       " + *settings.trigger);
  add_line(outcome, "  region        " + to_string(*settings.region));
  if (settings.binning) add_line(outcome, fmt::format("  binning       {}", *settings.binning));
  add_line(outcome, "  pixel format  " + *settings.pixel_format);
  if (state.reverse_x.value_or(false)) add_line(outcome, "  mirrored      left to right (ReverseX)");
  if (state.reverse_y.value_or(false)) add_line(outcome, "  mirrored      top to bottom (ReverseY)");
}

std::vector<GrabbedPicture> grab(FrameSource& source, int count, const Progress& progress) {
  std::vector<GrabbedPicture> pictures = grab_pictures(source, count, progress);
  if (pictures.empty())
    throw InputError(fmt::format("{} holds no whole picture; give another source", source.info().name));
  return pictures;
}

class CameraCommand final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("SOURCE", "", source_, "gige:ADDRESS or genicam:ID; any source for --focus and -o")
        .required();
    arguments.flag("--features", list_features_, "List every GenICam feature with its value and range");
    arguments.add("--get", "NAME", wanted_features_, "Print one feature; may be repeated");
    arguments.flag("--focus", focus_, "Read the stripe's width and level, and the picture's sharpness");
    arguments.flag("--watch", watch_, "Keep reading them until Ctrl-C, while you turn the lens");
    arguments.add("-o,--output", "OUT", output_, "Save a picture as OUT.png, or several in the folder OUT");
    arguments.add("--frames", "N", picture_count_, "How many pictures to save (default 1)");
    arguments.add(bind_settings(options_), "Camera");
  }

  Outcome run(Context& context) override {
    require_output();
    const Progress progress = context.progress();
    options_.sets_up_camera = true;
    const std::shared_ptr<FrameSource> source = open_source(source_, options_);
    const auto pass_warnings_on = [&] {
      for (const std::string& warning : source->take_warnings()) context.warn(warning);
    };
    pass_warnings_on();

    const SourceInfo info = source->info();
    Outcome outcome;
    outcome.json.set("camera", info.camera)
        .set("sensor_px", Json::array({info.sensor_width, info.sensor_height}));
    const bool reads_features = list_features_ || !wanted_features_.empty();
    if (CameraControl* camera = source->camera()) {
      reads_features ? read_features(outcome, *camera) : summarise(outcome, *camera);
    } else if (reads_features || !(focus_ || watch_ || output_)) {
      throw UsageError(fmt::format(
          "{} is not a GenICam camera, so it has no features; give gige:ADDRESS or genicam:ID", source_));
    }
    if (output_) save_pictures(outcome, *source, progress);
    if (focus_ || watch_) read_focus(outcome, *source, context);
    pass_warnings_on();
    return outcome;
  }

 private:
  [[nodiscard]] bool saves_one_file() const { return lower_extension(*output_) == ".png"; }

  void require_output() const {
    if (picture_count_ < 1 || picture_count_ > kMostPictures) {
      throw UsageError(
          fmt::format("--frames is {}, but must be from 1 to {}; sheetlight scan --record keeps more",
                      picture_count_, kMostPictures));
    }
    if (picture_count_ > 1 && (!output_ || saves_one_file())) {
      throw UsageError(fmt::format("--frames is {}, so -o must name a folder", picture_count_));
    }
    if (!output_) return;
    if (saves_one_file()) return require_writable(*output_);
    if (has_picture_extension(*output_))
      throw UsageError(fmt::format("pictures are saved as PNG, so {} must end in .png", output_->string()));
    std::error_code reported_below;
    std::filesystem::create_directories(*output_, reported_below);
    require_writable(*output_ / "0000.png");
  }

  void read_features(Outcome& outcome, CameraControl& camera) const {
    std::vector<CameraFeature> features;
    if (list_features_) features = camera.features();
    for (const std::string& name : wanted_features_) features.push_back(camera.feature(name));
    Json list = Json::array();
    for (const CameraFeature& feature : features) {
      list.push(to_json(feature));
      list_feature(outcome, feature, 0);
    }
    outcome.json.set("features", list);
  }

  void save_pictures(Outcome& outcome, FrameSource& source, const Progress& progress) const {
    Json files = Json::array();
    for (const auto& [image, info] : grab(source, picture_count_, progress)) {
      const Path path = saves_one_file() ? *output_ : *output_ / fmt::format("{:04}.png", files.size());
      save_picture(path, image.view(), source.info(), info.region);
      files.push(Json::object({{"file", path.string()}, {"frame", info.index}}));
    }
    add_line(outcome,
             fmt::format("{}: {} saved", output_->string(),
                         files.size() == 1 ? "1 picture" : fmt::format("{} pictures", files.size())));
    outcome.json.set("pictures", files);
  }

  void read_focus(Outcome& outcome, FrameSource& source, Context& context) const {
    std::string line;
    for (bool more = true; more;) {
      const Image image = std::move(grab(source, 1, watch_ ? Progress() : context.progress()).front().image);
      const Stripe stripe = find_stripe(image.view());
      const FocusReading focus = measure_focus(image.view(), stripe);
      const ExposureAdvice exposure = advise_exposure(image.view(), stripe);
      line = focus.stripe_width_px == 0
                 ? "no stripe"
                 : fmt::format("stripe {:.2f} px wide at {:.0f}% of full scale, {:.0f}% clipped",
                               focus.stripe_width_px, 100 * exposure.level, 100 * exposure.clipped);
      line += fmt::format("; sharpness {:.3f}", focus.sharpness);
      outcome.json.set("focus", Json::object({{"stripe_width_px", focus.stripe_width_px},
                                              {"sharpness", focus.sharpness},
                                              {"level", exposure.level},
                                              {"clipped", exposure.clipped}}));
      if (watch_) {
        context.note(line);
        std::this_thread::sleep_for(std::chrono::milliseconds(250));
      }
      more = watch_ && !context.interruption().stop_requested();
    }
    add_line(outcome, line);
  }

  std::string source_;
  SourceOptions options_;
  bool list_features_ = false;
  std::vector<std::string> wanted_features_;
  bool focus_ = false;
  bool watch_ = false;
  std::optional<Path> output_;
  int picture_count_ = 1;
};

const Registration<CameraCommand> kCamera("camera",
                                          "Show and set a camera's features, focus it, and save pictures");

}  // namespace
}  // namespace sheetlight::cli

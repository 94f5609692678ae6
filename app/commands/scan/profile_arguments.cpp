#include "app/commands/scan/profile_arguments.hpp"

#include "jobs/scan/scan_settings.hpp"

namespace sheetlight::cli {

void ProfileArguments::describe(Arguments& arguments) {
  for (Option option : {
           arguments.choice("--select", selection_, selection_names(),
                            "Which of a line's peaks become points (default brightest)"),
           arguments.choice("--detector", detector_, detector_names(),
                            "How a peak's centre is found (default centroid)"),
           arguments.choice("--laser-colour", colour_, colour_names(),
                            "The stripe's colour in colour pictures (default auto)"),
           arguments.add("--threshold", "LEVEL", threshold_,
                         "The least height above the ambient light (default: from the pictures)"),
           arguments.add("--ambient", "LEVEL", ambient_, "One ambient level in place of each peak's own"),
           arguments.add("--saturation", "LEVEL", saturation_, "The level at which the sensor clips"),
           arguments.add("--min-width", "PX", min_width_px_, "Reject narrower peaks (at half height)"),
           arguments.add("--max-width", "PX", max_width_px_, "Reject wider peaks (default 64)"),
           arguments.add("--min-confidence", "0..1", min_confidence_, "Reject less certain peaks"),
       }) {
    option.group("Stripe");
  }
}

ProfileOptions ProfileArguments::applied_to(ProfileOptions options) const {
  options.detector = detector_.value_or(options.detector);
  options.colour = colour_.value_or(options.colour);
  options.selection = selection_.value_or(options.selection);
  if (threshold_) options.threshold = threshold_;
  if (ambient_) options.ambient = ambient_;
  if (saturation_) options.saturation = saturation_;
  options.min_width_px = min_width_px_.value_or(options.min_width_px);
  options.max_width_px = max_width_px_.value_or(options.max_width_px);
  options.min_confidence = min_confidence_.value_or(options.min_confidence);
  options.validate();
  return options;
}

}  // namespace sheetlight::cli

#pragma once

#include <string>
#include <vector>

#include "acquisition/camera/camera_control.hpp"
#include "core/base/progress.hpp"
#include "core/image/image.hpp"
#include "core/profile/find_stripe.hpp"
#include "core/scan/frames/frame_source.hpp"

/// Setting a camera up for the stripe. The first two functions judge one picture, such as a scanner's
/// preview; the others run a source that is not started, and leave it stopped.
namespace sheetlight {

struct ExposureAdvice {
  double factor = 1;     ///< What to multiply the exposure by.
  bool settled = false;  ///< The stripe is bright and hardly clipped, so leave the exposure.
  double level = 0;      ///< Of the stripe's bright parts, as a share of full scale; 0 without a stripe.
  double clipped = 0;    ///< The share of the stripe that is saturated.
};

/// Aims the stripe's bright parts at 80% of full scale, whatever the rest of the picture shows.
ExposureAdvice advise_exposure(const ImageView& image, const Stripe& stripe);

struct FocusReading {
  /// The median width of the stripe at half its height; the best focus makes it least. 0 without a stripe.
  double stripe_width_px = 0;
  /// The steepness of the strongest edges against the picture's contrast, from 0 to 1; the best focus makes
  /// it greatest. It needs no laser, and does not follow the exposure.
  double sharpness = 0;
};

FocusReading measure_focus(const ImageView& image, const Stripe& stripe);

struct GrabbedPicture {
  Image image;
  FrameInfo info;
};

/// The first `count` whole pictures, or all of a shorter source. Fires a software trigger when that is set.
/// Throws DeviceError when no picture comes.
std::vector<GrabbedPicture> grab_pictures(FrameSource& source, int count, const Progress& progress = {});

/// Both need a camera, and return warnings. Without a stripe they throw InputError. After any failure the
/// camera is as it was.
///
/// With `pass_s` they watch for so many seconds while a part passes. The region then holds the stripe
/// wherever it went. The exposure suits the part, which is whatever moves the stripe from where it lay at the
/// start.
std::vector<std::string> auto_expose(FrameSource& source, const Progress& progress = {},
                                     std::optional<double> pass_s = {});
std::vector<std::string> fit_region(FrameSource& source, int margin_px = kUsualFitMarginPx,
                                    const Progress& progress = {}, std::optional<double> pass_s = {});

}  // namespace sheetlight

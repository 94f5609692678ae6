#include "acquisition/sources/saved_pictures.hpp"

#include "acquisition/camera/camera_control.hpp"
#include "core/base/limits.hpp"
#include "core/pictures/png_note.hpp"
#include "core/scan/placing/camera_match.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {
namespace {

class CalibratedRegion final : public SourceFilter {
 public:
  CalibratedRegion(std::shared_ptr<FrameSource> inner, const SensorRegion& origin, const Camera& camera)
      : SourceFilter(std::move(inner)), origin_(origin), width_(camera.width), height_(camera.height) {}

  [[nodiscard]] SourceInfo info() const override {
    SourceInfo info = SourceFilter::info();
    info.sensor_width = width_;
    info.sensor_height = height_;
    return info;
  }

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    if (!delivery.frame) return delivery;
    SensorRegion& region = delivery.frame->info.region;
    const auto move_in = [](int& first, int& binning, int size, int origin, int origin_binning, int room) {
      const bool on_grid = (first - origin) % origin_binning == 0 && binning % origin_binning == 0;
      first = (first - origin) / origin_binning;
      binning /= origin_binning;
      return on_grid && first >= 0 && first + size * binning <= room;
    };
    const ImageView& image = delivery.frame->image;
    if (move_in(region.x_px, region.binning_x, image.width, origin_.x_px, origin_.binning_x, width_) &&
        move_in(region.y_px, region.binning_y, image.height, origin_.y_px, origin_.binning_y, height_)) {
      return delivery;
    }
    const std::string calibrated =
        to_string({origin_.x_px, origin_.y_px, width_ * origin_.binning_x, height_ * origin_.binning_y});
    throw InputError(
        phrase(
            "the rig was calibrated on the region {} with binning {}, and the frames of {} do not lie within that",
            calibrated, origin_.binning_y, info().name),
        remedy("set {} and {} so, or calibrate with the full sensor", setting::kRegion, setting::kBinning));
  }

 private:
  SensorRegion origin_;
  int width_;
  int height_;
};

}  // namespace

void save_picture(const Path& path, const ImageView& image, const SourceInfo& source,
                  const SensorRegion& region) {
  const CameraTag camera = CameraTag::of(source);
  if (camera.width == 0) return write_noted_png(path, image, {});
  const Json origin = Json::array({region.x_px, region.y_px, region.binning_x, region.binning_y});
  Json note = Json::object({{"serial", camera.serial},
                            {"model", camera.model},
                            {kSensorKey, Json::array({camera.width, camera.height})},
                            {kOriginKey, origin}});
  write_noted_png(path, image,
                  note.set_if("reverse_x", camera.reverse_x).set_if("reverse_y", camera.reverse_y).dump());
}

void stamp_from_pictures(Rig& rig, const std::vector<Path>& pictures) {
  // What an earlier calibration noted does not hold for this one.
  forget_calibrated_region(rig);
  rig.reverse_x = rig.reverse_y = std::nullopt;
  Json note;
  Path noted;
  for (const Path& picture : pictures) {
    const std::string text = read_png_note(picture);
    if (text.empty()) continue;
    Json own = Json::parse(text, picture.string());
    if (!note.is_null() && own != note) {
      throw InputError(phrase(
          "{} and {} differ in their camera, its region or its flips; keep only pictures that were taken alike",
          noted.string(), picture.string()));
    }
    note = std::move(own);
    noted = picture;
  }
  if (note.is_null()) return;
  CameraTag::of({.camera = note}).stamp(rig);
  if (note[kSensorKey] != Json::array({rig.camera.width, rig.camera.height}))
    rig.camera_extra.set(kOriginKey, note[kOriginKey]).set(kSensorKey, note[kSensorKey]);
}

std::shared_ptr<FrameSource> within_calibrated_region(std::shared_ptr<FrameSource> source, const Rig& rig) {
  const Json& noted = rig.camera_extra;
  if (!noted.has(kOriginKey) || !noted.has(kSensorKey)) return source;
  // A recording that was made through this filter has the region as its sensor already.
  const CameraTag camera = CameraTag::of(source->info());
  if (noted[kSensorKey] != Json::array({camera.width, camera.height})) return source;
  const auto at = [&](std::size_t i, int lowest) {
    return noted[kOriginKey].at(i).integer_in(lowest, limits::kPictureSidePx);
  };
  return std::make_shared<CalibratedRegion>(std::move(source),
                                            SensorRegion{at(0, 0), at(1, 0), at(2, 1), at(3, 1)}, rig.camera);
}

}  // namespace sheetlight

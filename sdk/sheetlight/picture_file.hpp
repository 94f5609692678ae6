#pragma once

#include <filesystem>
#include <memory>

#include "sheetlight/frame.hpp"

namespace sheetlight {

/// The pixels of a PNG, JPEG, TIFF, BMP, PGM or PPM file. Copies share them, and any thread may read them.
class __attribute__((visibility("default"))) PictureFile {
 public:
  /// Throws std::runtime_error with one line that names the file and the cause.
  explicit PictureFile(const std::filesystem::path& path);

  /// Mono8, Mono16 or Rgb8. It is valid while this object or a copy lives.
  [[nodiscard]] FrameView frame(double position = 0) const;

 private:
  struct Pixels;
  std::shared_ptr<const Pixels> pixels_;
};

}  // namespace sheetlight

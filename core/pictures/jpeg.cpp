#include <algorithm>
#include <array>
#include <cstdio>

#include <jpeglib.h>
// It needs the header above.
#include <jerror.h>

#include "core/base/phrase.hpp"
#include "core/pictures/decoders.hpp"

namespace sheetlight::detail {
namespace {

/// Encoders of webcams leave a few stray bytes after the last block; more are a sign of lost synchronisation.
constexpr int kStrayBytes = 16;
/// Real progressive pictures have about ten scans, and each costs a pass over the picture.
constexpr int kMostScans = 500;

/// Failures unwind through libjpeg, which holds nothing that jpeg_destroy_decompress() does not free.
class JpegDecoder {
 public:
  JpegDecoder(std::string_view bytes, std::string_view origin) : bytes_(bytes), origin_(origin) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) { of(jpeg).fail(); };
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      if (level < 0 && !of(jpeg).warning_is_harmless()) of(jpeg).fail();
    };
    monitor_.progress_monitor = [](j_common_ptr jpeg) {
      if (of(jpeg).jpeg_.input_scan_number > kMostScans)
        reject_picture(of(jpeg).origin_, "JPEG", phrase("too many scans"));
    };
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  ImageView decode(const PictureMemory& place) {
    jpeg_create_decompress(&jpeg_);
    jpeg_.progress = &monitor_;
    jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    jpeg_read_header(&jpeg_, TRUE);
    require_picture_size(jpeg_.image_width, jpeg_.image_height, origin_);
    // Each block of 8x8 pixels takes at least a bit.
    if (!jpeg_.arith_code && std::size_t{jpeg_.image_width} * jpeg_.image_height / 512 > bytes_.size()) {
      reject_picture(origin_, "JPEG", phrase("the file is too short for its size"));
    }

    const bool grey = jpeg_.jpeg_color_space == JCS_GRAYSCALE;
    jpeg_.out_color_space = grey ? JCS_GRAYSCALE : JCS_EXT_RGB;
    const ImageLayout layout =
        ImageLayout::of(static_cast<int>(jpeg_.image_width), static_cast<int>(jpeg_.image_height),
                        grey ? PixelFormat::Mono8 : PixelFormat::Rgb8);
    std::uint8_t* data = place(layout);

    jpeg_start_decompress(&jpeg_);
    while (jpeg_.output_scanline < jpeg_.output_height) {
      std::array<JSAMPROW, 16> rows{};
      const JDIMENSION count = std::min<JDIMENSION>(rows.size(), jpeg_.output_height - jpeg_.output_scanline);
      for (JDIMENSION i = 0; i < count; ++i)
        rows[i] = data + (jpeg_.output_scanline + i) * layout.stride_bytes();
      jpeg_read_scanlines(&jpeg_, rows.data(), count);
    }
    jpeg_finish_decompress(&jpeg_);
    return {layout, data};
  }

 private:
  static JpegDecoder& of(j_common_ptr jpeg) { return *static_cast<JpegDecoder*>(jpeg->client_data); }

  /// libjpeg only warns about missing and corrupt data, and paints what it lacks grey.
  [[nodiscard]] bool warning_is_harmless() const {
    switch (errors_.msg_code) {
      case JWRN_ADOBE_XFORM:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL: return true;
      case JWRN_EXTRANEOUS_DATA:
        return jpeg_.input_scan_number == 0 || errors_.msg_parm.i[0] <= kStrayBytes || skipped_only_padding();
      default: return false;
    }
  }

  [[nodiscard]] bool skipped_only_padding() const {
    const auto position =
        static_cast<std::size_t>(reinterpret_cast<const char*>(jpeg_.src->next_input_byte) - bytes_.data());
    const auto count = static_cast<std::size_t>(errors_.msg_parm.i[0] - kStrayBytes);
    return position <= bytes_.size() && count <= position &&
           bytes_.substr(position - count, count).find_first_not_of('\0') == std::string_view::npos;
  }

  [[noreturn]] void fail() {
    std::array<char, JMSG_LENGTH_MAX> reason{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), reason.data());
    reject_picture(origin_, "JPEG", reason.data());
  }

  std::string_view bytes_;
  std::string_view origin_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr monitor_{};
};

}  // namespace

ImageView decode_jpeg(std::string_view bytes, std::string_view origin, const PictureMemory& place) {
  return JpegDecoder(bytes, origin).decode(place);
}

}  // namespace sheetlight::detail

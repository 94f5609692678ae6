#pragma once

#include <string_view>

#include "core/pictures/codec_module.hpp"
#include "core/pictures/pictures.hpp"

/// The decoders behind decode_picture(), with its contract.
namespace sheetlight::detail {

ImageView decode_jpeg(std::string_view bytes, std::string_view origin, const PictureMemory& place);
ImageView decode_png(std::string_view bytes, std::string_view origin, const PictureMemory& place);
/// PGM and PPM, binary or plain.
ImageView decode_netpbm(std::string_view bytes, std::string_view origin, const PictureMemory& place);

/// What the codec module has decoded.
ImageView place_decoded(const DecodedPicture& decoded, std::string_view origin, const PictureMemory& place);

[[noreturn]] void reject_picture(std::string_view origin, std::string_view kind, std::string_view reason);

}  // namespace sheetlight::detail

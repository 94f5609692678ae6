#include "core/pictures/picture_sequence.hpp"

#include <cstring>

#include "core/base/phrase.hpp"
#include "core/pictures/codec_module.hpp"
#include "core/pictures/decoders.hpp"
#include "core/pictures/picture_numbers.hpp"

namespace sheetlight {

namespace {

/// A page is found by walking past all before it, so several are read at once.
constexpr int kPagesAtOnce = 32;

int page_count(const Path& file) {
  const std::string extension = lower_extension(file);
  if (extension != ".tif" && extension != ".tiff") return 1;
  const int count = codec_module().count_pages(file.string());
  if (count != 2) return count;
  // A second page of another size is a thumbnail.
  const std::vector<DecodedPicture> pages = codec_module().decode_pages(file.string(), 0, 2);
  return pages.size() == 2 && pages[0].image.width != pages[1].image.width ? 1 : 2;
}

}  // namespace

PictureSequence::PictureSequence(const Path& folder_or_file) {
  NumberedPictures numbered = number_pictures(list_pictures(folder_or_file));
  warnings_ = std::move(numbered.warnings);
  std::int64_t next_frame = 0;
  std::int64_t next_number = 0;
  for (const auto& [file, number] : numbered.pictures) {
    const int pages = std::max(page_count(file), 1);
    // A missing stack is taken to be as long as the one before it.
    if (!entries_.empty()) next_frame += (number - next_number) * std::max(entries_.back().page + 1, 1);
    for (int page = 0; page < pages; ++page) entries_.push_back({file, next_frame++, pages > 1 ? page : -1});
    next_number = number + 1;
  }
}

std::string PictureSequence::name_of(std::size_t picture) const {
  const Entry& entry = entries_[picture];
  return entry.page < 0 ? entry.file.string() : phrase("page {} of {}", entry.page + 1, entry.file.string());
}

Image PictureSequence::take_page(std::size_t picture) const {
  const std::scoped_lock lock(pages_mutex_);
  if (!pages_.contains(picture)) {
    // What was read ahead and never taken, as when the user scrubs, must not pile up.
    if (std::ssize(pages_) > 2 * kPagesAtOnce) pages_.clear();
    const Entry& entry = entries_[picture];
    std::size_t next = picture;
    for (const DecodedPicture& page :
         codec_module().decode_pages(entry.file.string(), entry.page, kPagesAtOnce)) {
      Image& image = pages_[next];
      detail::place_decoded(page, name_of(next++),
                            [&](const ImageLayout& layout) { return (image = Image(layout)).data(); });
    }
    if (next == picture) detail::reject_picture(name_of(picture), "TIFF", phrase("it cannot be decoded"));
  }
  return std::move(pages_.extract(picture).mapped());
}

void PictureSequence::decode(std::size_t picture, const PictureMemory& place) const {
  if (entries_[picture].page < 0) {
    decode_picture(read_file(entries_[picture].file), name_of(picture), place);
    return;
  }
  const Image page = take_page(picture);
  std::memcpy(place(page.layout()), page.bytes().data(), page.bytes().size());
}

Image PictureSequence::read(std::size_t picture) const {
  Image image;
  decode(picture, [&](const ImageLayout& layout) { return (image = Image(layout)).data(); });
  return image;
}

}  // namespace sheetlight

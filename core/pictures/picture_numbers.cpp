#include "core/pictures/picture_numbers.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight {

namespace {

constexpr std::string_view kDigits = "0123456789";
/// With more pictures of other names than one in this many, the folder is no single sequence.
constexpr std::size_t kPicturesForEachStray = 10;
constexpr std::size_t kMostNamesShown = 5;

struct NumberedName {
  /// The name around its last number, which is the same throughout a sequence.
  std::pair<std::string, std::string> pattern;
  std::optional<std::int64_t> number;
};

NumberedName split_name(const Path& file) {
  const std::string stem = to_lower(file.stem().string());
  const std::size_t end = stem.find_last_of(kDigits) + 1;
  if (end == 0) return {{stem, ""}};
  const std::size_t begin = stem.find_last_not_of(kDigits, end - 1) + 1;
  return {{stem.substr(0, begin), stem.substr(end)}, parse_integer(stem.substr(begin, end - begin))};
}

/// The commonest item, and how often it occurs. Of equals it is the least.
template <class Item>
std::pair<Item, std::size_t> commonest(const std::vector<Item>& items) {
  std::map<Item, std::size_t> counts;
  for (const Item& item : items) ++counts[item];
  return *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
}

/// "f07 (1)", "f07 - Copy" and "Copy of f07" are copies of "f07", and "f071" is not.
bool is_copy_of(const Path& file, const Path& original) {
  const std::string name = file.stem().string();
  const std::string stem = original.stem().string();
  const std::size_t at = name.find(stem);
  const auto digit_at = [&](std::size_t i) {
    return i < name.size() && kDigits.find(name[i]) != std::string::npos;
  };
  return at != std::string::npos && !digit_at(at + stem.size()) && !digit_at(at - 1);
}

std::string shortened(std::vector<std::string> names) {
  if (names.size() > kMostNamesShown) {
    names.resize(kMostNamesShown);
    names.emplace_back("...");
  }
  return fmt::to_string(fmt::join(names, ", "));
}

NumberedPictures in_order(const std::vector<Path>& files) {
  NumberedPictures result;
  for (const Path& file : files) result.pictures.push_back({file, std::ssize(result.pictures)});
  return result;
}

}  // namespace

NumberedPictures number_pictures(const std::vector<Path>& files) {
  if (files.size() < 3) return in_order(files);
  std::vector<std::pair<std::string, std::string>> patterns;
  std::vector<std::string> extensions;
  for (const Path& file : files) {
    patterns.push_back(split_name(file).pattern);
    extensions.push_back(lower_extension(file));
  }
  const auto usual_pattern = commonest(patterns).first;
  const std::string usual_extension = commonest(extensions).first;

  std::map<std::int64_t, Path> by_number;
  std::vector<Path> others;
  for (const Path& file : files) {
    const NumberedName name = split_name(file);
    if (name.pattern != usual_pattern || !name.number) {
      others.push_back(file);
    } else if (const auto [kept, fresh] = by_number.emplace(*name.number, file); !fresh) {
      const bool better =
          lower_extension(file) == usual_extension && lower_extension(kept->second) != usual_extension;
      others.push_back(better ? std::exchange(kept->second, file) : file);
    }
  }
  // "f07 retaken" stands for f07 when that is missing.
  std::erase_if(others, [&](const Path& file) {
    const NumberedName name = split_name(file);
    return name.number && name.pattern.first == usual_pattern.first &&
           by_number.emplace(*name.number, file).second;
  });
  if (by_number.size() < 3 || others.size() > by_number.size()) return in_order(files);
  const auto is_stray = [&](const Path& file) {
    return std::ranges::none_of(by_number, [&](const auto& entry) { return is_copy_of(file, entry.second); });
  };
  const auto strays = static_cast<std::size_t>(std::ranges::count_if(others, is_stray));
  if (strays > std::max<std::size_t>(1, by_number.size() / kPicturesForEachStray)) return in_order(files);

  std::vector<std::int64_t> steps;
  for (auto at = std::next(by_number.begin()); at != by_number.end(); ++at)
    steps.push_back(at->first - std::prev(at)->first);
  const auto [step, even_steps] = commonest(steps);
  const std::int64_t first = by_number.begin()->first;
  const std::int64_t missing = (by_number.rbegin()->first - first) / step + 1 - std::ssize(by_number);
  // Times and rounded angles are numbers too, but say nothing of what is missing.
  const bool even = 2 * even_steps > steps.size() && missing <= std::ssize(by_number) &&
                    std::ranges::all_of(steps, [step](std::int64_t each) { return each % step == 0; });

  if (!even && strays > 0) return in_order(files);

  NumberedPictures result;
  std::vector<std::string> gaps;
  for (const auto& [number, file] : by_number) {
    const std::int64_t next = result.pictures.empty() ? 0 : result.pictures.back().frame + 1;
    const std::int64_t frame = even ? (number - first) / step : next;
    if (frame > next) gaps.push_back(file.filename().string());
    result.pictures.push_back({file, frame});
  }
  const std::string folder = files.front().parent_path().string();
  if (!gaps.empty()) {
    result.warnings.push_back(phrase(
        "by their numbers, {} of the pictures in {} are missing, before {}; the others keep their places",
        missing, folder, shortened(gaps)));
  } else if (!even && 2 * even_steps > steps.size()) {
    result.warnings.push_back(phrase(
        "the numbers of the pictures in {} jump; the pictures were taken to follow one another", folder));
  }
  if (!others.empty()) {
    std::vector<std::string> names;
    for (const Path& file : others) names.push_back(file.filename().string());
    result.warnings.push_back(phrase(
        "{} of the pictures in {} are copies, or not numbered as the others are, and were left out: {}",
        names.size(), folder, shortened(names)));
  }
  return result;
}

}  // namespace sheetlight

#include "core/cloud/read_settings.hpp"

#include "core/base/text.hpp"

namespace sheetlight {

Bindings bind_table_settings(ReadOptions& options) {
  enum class Mark { Point, Comma };
  using Chosen = std::optional<Mark>;
  const auto read = [&options] {
    return options.decimal_mark == 0 ? Chosen() : options.decimal_mark == '.' ? Mark::Point : Mark::Comma;
  };
  const auto write = [&options](const Chosen& mark) {
    options.decimal_mark = !mark ? '\0' : mark == Mark::Point ? '.' : ',';
  };
  return {Binding::through<Chosen>(setting::kDecimalMark, read, write), {setting::kColumns, options.columns}};
}

Bindings bind_height_settings(ReadOptions& options) {
  using Texts = std::vector<std::string>;
  const auto print = [&options] {
    if (!options.usual_markers) return Texts{"none"};
    return options.invalid ? Texts{fmt::format("{}", *options.invalid)} : Texts{};
  };
  const auto parse = [&options](const Texts& texts) {
    const std::string text = texts.empty() ? "" : to_lower(texts.front());
    // Points that are not a number are always left out.
    if (!text.empty() && text != "none" && text != "nan" && !parse_number(text))
      throw UsageError(phrase("must be a number, or none"));
    options.invalid = parse_number(text);
    options.usual_markers = text != "none";
  };
  return {{setting::kGrid, options.grid_mm},
          {setting::kZScale, options.z_scale},
          Binding::text(setting::kInvalid, print, parse)};
}

}  // namespace sheetlight

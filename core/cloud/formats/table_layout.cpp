#include "core/cloud/formats/table_layout.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/cloud/formats/table_columns.hpp"
#include "core/cloud/read_settings.hpp"

namespace sheetlight::formats {
namespace {

bool is_axis(const Heading& heading) { return heading.field && *heading.field <= Field::Z; }

/// An axis without a unit takes that of the first that has one.
void set_units(std::span<const Heading> headings, TableLayout& layout, CloudBuilder& builder) {
  const auto stated =
      std::ranges::find_if(headings, [](const Heading& each) { return is_axis(each) && each.mm_per_unit; });
  const double usual_mm = stated == headings.end() ? 1 : *stated->mm_per_unit;
  std::vector<std::string> converted;
  for (const Heading& heading : headings) {
    layout.mm_per_unit.push_back(is_axis(heading) ? 1 : heading.mm_per_unit.value_or(1));
    if (!is_axis(heading)) continue;
    if (!heading.unknown_unit.empty() && !(heading.field == Field::Z && builder.options().z_scale)) {
      builder.fail(phrase("its heading gives {} the unit {}, which is not known", name_of(*heading.field),
                          excerpt(heading.unknown_unit)),
                   remedy("write mm, um, m or in there, or take the numbers as mm with {}",
                          SetTo{setting::kColumns, "x,y,z"}));
    }
    const double mm = heading.mm_per_unit.value_or(usual_mm);
    layout.axes_mm_per_unit[static_cast<int>(*heading.field)] = mm;
    if (mm != 1) converted.push_back(phrase("{:g} mm for {}", mm, name_of(*heading.field)));
  }
  if (!converted.empty())
    builder.warn(phrase("its heading gives a unit of {}, so it was converted to millimetres",
                        fmt::join(converted, ", ")));
}

void set_columns(std::span<const Heading> headings, TableLayout& layout, CloudBuilder& builder) {
  const auto count = [&](std::optional<Field> field) {
    return std::ranges::count(headings, field, &Heading::field);
  };
  for (const Heading& heading : headings) {
    if (is_axis(heading) && count(heading.field) > 1)
      builder.fail(phrase("it has several columns named {}; {}", name_of(*heading.field), name_columns()));
    layout.columns.push_back({heading.field, Scalar::Float64});
  }
  layout.profile = count(Field::X) > 0 && count(Field::Y) == 0 && count(Field::Z) > 0;
  if (layout.profile) builder.warn(phrase("it has x and z but no y, so it was read as one profile at y = 0"));
  set_units(headings, layout, builder);
}

std::vector<Heading> headings_given(std::string_view list) {
  std::vector<Heading> headings;
  for (const std::string_view name : split(list, ',')) {
    headings.push_back(heading_of(trim(name)));
    if (headings.back().field || trim(name) == "_" || trim(name).empty()) continue;
    throw UsageError(
        remedy("{} has {}, but takes names such as x, y, z, nx, red or intensity, "
               "and _ for a column to skip",
               setting::kColumns, excerpt(name)));
  }
  return headings;
}

/// The first line below `heading` that holds a point, or was meant to. Titles and notes come before it.
std::size_t find_first_row(std::span<const TableLine> sample, std::optional<std::size_t> heading) {
  const std::size_t usual = sample.empty() ? 0 : sample[sample.size() * 2 / 3].cells.size();
  for (std::size_t i = heading ? *heading + 1 : 0; i < sample.size(); ++i) {
    const TableLine& line = sample[i];
    if (heading ? line.values > 0 && line.cells.size() > 1
                : line.values >= 2 && (is_value(line.cells[0]) || line.cells.size() == usual)) {
      return i;
    }
  }
  return sample.size();
}

std::optional<std::size_t> find_heading(std::span<const TableLine> sample) {
  std::optional<std::size_t> heading;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (sample[i].values >= 3 && (heading || sample[i].values == sample[i].cells.size())) break;
    // A comment or a title that mentions the axes is a heading only when it is as wide as the table.
    const bool as_wide = sample[i].cells.size() == sample[(i + sample.size()) / 2].cells.size();
    if (!names_axes(sample[i])) continue;
    const std::vector<Heading> names = headings_of(sample[i].cells);
    if (as_wide || (!sample[i].remark && std::ranges::count(names, Field::Y, &Heading::field) > 0))
      heading = i;
  }
  return heading;
}

/// For a table of three columns under a heading that does not name the axes. It must not name them otherwise,
/// and its units hold.
void adopt_loose_heading(const TableLine& above, std::vector<Heading>& guessed, CloudBuilder& builder) {
  const std::vector<Heading> named = headings_of(above.cells);
  for (std::size_t i = 0; i < std::min(named.size(), guessed.size()); ++i) {
    // A lone "b" is a column's letter more often than it is blue.
    if (is_axis(guessed[i]) && named[i].field && named[i].field != guessed[i].field &&
        named[i].field != Field::Blue) {
      builder.fail(phrase("its heading {} does not say which columns are x, y and z; {}", excerpt(above.text),
                          name_columns()));
    }
    guessed[i].mm_per_unit = named[i].mm_per_unit;
  }
  if (!above.remark) {
    builder.warn(phrase(
        "its heading {} does not name x, y and z, so they were taken in that order; if they are not, {}",
        excerpt(above.text), name_columns()));
  }
}

}  // namespace

TableLayout find_layout(const TableSample& table, CloudBuilder& builder) {
  const std::span<const TableLine> sample = table.lines;
  const std::string& columns = builder.options().columns;
  TableLayout layout{.separator = table.separator};
  const std::optional<std::size_t> heading = find_heading(sample);
  const std::size_t first = find_first_row(sample, heading);
  const auto rows = sample.subspan(first);
  const std::size_t fewest_values = columns.empty() ? 3 : 2;
  if (!heading &&
      std::ranges::none_of(rows, [&](const TableLine& row) { return row.values >= fewest_values; })) {
    builder.fail(phrase("it has no line with three numbers{}",
                        sample.empty()
                            ? ""
                            : phrase(" (line {} is {})", sample.back().number, excerpt(sample.back().text))),
                 remedy("a point needs x, y and z, and a profile the heading x,z or {}",
                        SetTo{setting::kColumns, "x,z"}));
  }
  if (heading) layout.heading_line = sample[*heading].text;
  if (!rows.empty()) layout.first_line = rows[0].number;

  if (!rows.empty()) layout.decimal_mark = find_decimal_mark(table, layout.first_line, builder);
  std::optional<UnnamedColumns> unnamed;
  if (columns.empty() && !heading) unnamed.emplace(rows, layout.decimal_mark);
  if (unnamed && unnamed->hold_heights(builder.options().grid_mm.has_value())) {
    layout.kind = unnamed->first_labels_heights() ? TableKind::LabelledHeights : TableKind::Heights;
    return layout;
  }

  std::vector<Heading> headings;
  if (!columns.empty()) {
    headings = headings_given(columns);
    for (const TableLine& row : rows) headings.resize(std::max(headings.size(), row.cells.size()));
  } else if (heading) {
    headings = headings_of(sample[*heading].cells);
    const auto units =
        *heading + 1 < first ? headings_of(sample[*heading + 1].cells) : std::vector<Heading>();
    for (std::size_t i = 0; i < std::min(units.size(), headings.size()); ++i) {
      if (!headings[i].mm_per_unit) headings[i].mm_per_unit = units[i].mm_per_unit;
    }
  } else {
    const TableLine* above =
        first > 0 && sample[first - 1].cells.size() == rows[0].cells.size() ? &sample[first - 1] : nullptr;
    if (unnamed->count() > 3 && above != nullptr && !above->remark) {
      builder.fail(phrase("its heading {} does not say which columns are x, y and z; {}",
                          excerpt(above->text), name_columns()));
    }
    headings = unnamed->as_points(builder);
    // The words of a comment between spaces may match the table's width by chance.
    if (above != nullptr && !(above->remark && table.separator == ' '))
      adopt_loose_heading(*above, headings, builder);
  }
  set_columns(headings, layout, builder);
  return layout;
}

}  // namespace sheetlight::formats

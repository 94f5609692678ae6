#pragma once

#include <QString>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/files.hpp"

/// Between Qt's text and the library's UTF-8. Usable from any thread.
namespace sheetlight::ui {

QString to_qt(std::string_view text);
/// Messages, a line each.
QString lines_text(const std::vector<std::string>& lines);
/// With a capital, unless it begins with a name such as "gige:192.168.0.20" or "part.ply".
QString as_sentence(QString text);
QString path_text(const Path& path);
Path to_path(const QString& text);

/// In the user's locale, and never "-0.00".
QString number_text(double value, int decimals);
/// "1,234,567", in the user's locale.
QString count_text(std::int64_t count);
/// "950", "12.3 k" or "4.56 M".
QString short_count_text(double count);

/// A number with a decimal point or a decimal comma.
std::optional<double> read_number(const QString& text);

/// The least of 1, 2 and 5 times a power of ten that is not below `step`, which is positive.
double round_step(double step);
/// The decimals that tell multiples of a round step apart.
int decimals_for(double step);

}  // namespace sheetlight::ui

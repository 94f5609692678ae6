#include "ui/widgets/text.hpp"

#include <QFile>
#include <QLocale>
#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace sheetlight::ui {

QString to_qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString lines_text(const std::vector<std::string>& lines) {
  QStringList texts;
  for (const std::string& line : lines) texts << to_qt(line);
  return texts.join('\n');
}

QString as_sentence(QString text) {
  const QString first_word = text.section(' ', 0, 0);
  const bool is_word = std::ranges::all_of(first_word, [](QChar letter) { return letter.isLetter(); });
  if (is_word && !text.isEmpty()) text[0] = text[0].toUpper();
  return text;
}

QString path_text(const Path& path) { return QFile::decodeName(path.c_str()); }

Path to_path(const QString& text) { return QFile::encodeName(text).toStdString(); }

QString number_text(double value, int decimals) {
  QLocale locale;
  locale.setNumberOptions(QLocale::OmitGroupSeparator);
  return locale.toString(std::abs(value) < 0.5 * std::pow(10, -decimals) ? 0.0 : value, 'f', decimals);
}

QString count_text(std::int64_t count) {
  QLocale locale;
  locale.setNumberOptions(QLocale::DefaultNumberOptions);
  return locale.toString(static_cast<qlonglong>(count));
}

QString short_count_text(double count) {
  if (count < 999.5) return number_text(count, 0);
  const bool millions = count >= 999'500;
  const double scaled = count / (millions ? 1e6 : 1e3);
  const int decimals = int{scaled < 99.95} + int{scaled < 9.995};
  return number_text(scaled, decimals) + (millions ? " M" : " k");
}

std::optional<double> read_number(const QString& text) {
  return parse_number(QString(text).replace(',', '.').replace(QChar(0x2212), '-').toStdString());
}

double round_step(double step) {
  const double power = std::pow(10, std::floor(std::log10(step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= step * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

int decimals_for(double step) {
  return static_cast<int>(std::clamp(-std::floor(std::log10(step) + 1e-9), 0.0, 9.0));
}

}  // namespace sheetlight::ui

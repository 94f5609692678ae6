#include "ui/run/boards.hpp"

#include <QPainter>
#include <algorithm>

#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kBoardRadius = 10;
constexpr int kSmallestLettersPx = 12;

/// In the largest bold letters, up to `most_px`, that fit.
void draw_fitted(QPainter& painter, const QRect& room, int flags, const QString& text, int most_px) {
  QFont font = painter.font();
  font.setBold(true);
  for (int size_px = std::max(most_px, kSmallestLettersPx); size_px >= kSmallestLettersPx;
       size_px = size_px * 9 / 10) {
    font.setPixelSize(size_px);
    const QRect needed = QFontMetrics(font).boundingRect(room, flags, text);
    if (needed.width() <= room.width() && needed.height() <= room.height()) break;
  }
  painter.setFont(font);
  painter.drawText(room, flags, text);
}

void draw_ground(QPainter& painter, const QRect& rect, Colour ground) {
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(colour(ground == Colour::Panel ? Colour::Border : ground));
  painter.setBrush(colour(ground));
  painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), kBoardRadius, kBoardRadius);
}

}  // namespace

QString why_of(const PartResult& part) {
  QStringList lines;
  for (const CheckRecord& check : part.checks) {
    if (check.verdict != PartVerdict::Fail || part.verdict != PartVerdict::Fail) continue;
    const std::string& quantity = check.limits.quantity;
    const QString value = check.value ? number_text(*check.value, quantity_decimals(quantity)) +
                                            QChar(QChar::Nbsp) + to_qt(quantity_unit(quantity))
                                      : QString();
    lines << (!check.value ? VerdictBoard::tr("%1 is missing")
              : *check.value > check.limits.max.value_or(*check.value)
                  ? VerdictBoard::tr("%1 is too large: %2")
                  : VerdictBoard::tr("%1 is too small: %2"))
                 .replace("%2", value)
                 .replace("%1", to_qt(check.name));
  }
  lines.removeDuplicates();
  return lines.isEmpty() ? as_sentence(to_qt(part.grounds)) : lines.join("\n");
}

VerdictBoard::VerdictBoard() { setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred); }

void VerdictBoard::show_words(Colour ground, const QString& word, const QString& why, const QString& whose) {
  if (ground == ground_ && word == word_ && why == why_ && whose == whose_) return;
  ground_ = ground;
  word_ = word;
  why_ = why;
  whose_ = whose;
  setAccessibleName(text());
  update();
}

void VerdictBoard::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  draw_ground(painter, rect(), ground_);
  painter.setPen(colour(ground_ == Colour::Panel ? Colour::Text : Colour::OnAccent));
  const QRect inner = rect().adjusted(24, 6, -24, -8);
  const int whose_height = whose_.isEmpty() ? 0 : height() / 6;
  const QRect main = inner.adjusted(0, 0, 0, -whose_height);
  const int word_width = inner.width() * 2 / 5;
  constexpr int kLeft = static_cast<int>(Qt::AlignLeft) | Qt::AlignVCenter;
  draw_fitted(painter, main.adjusted(0, 0, why_.isEmpty() ? 0 : word_width - inner.width(), 0), kLeft, word_,
              main.height());
  draw_fitted(painter, main.adjusted(word_width + 24, 0, 0, 0), kLeft | Qt::TextWordWrap, as_sentence(why_),
              main.height() / 2);
  draw_fitted(painter, inner.adjusted(4, main.height(), 0, 0), kLeft, whose_, whose_height * 3 / 4);
}

void VerdictRow::set_verdicts(std::vector<PartVerdict> newest_first) {
  verdicts_ = std::move(newest_first);
  update();
}

void VerdictRow::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  constexpr int kGapPx = 4;
  const double pitch = static_cast<double>(width() + kGapPx) / kVerdicts;
  for (std::size_t i = 0; i < kVerdicts; ++i) {
    const QRect tile = QRectF(static_cast<double>(i) * pitch, 0, pitch - kGapPx, height()).toRect();
    draw_ground(painter, tile, i < verdicts_.size() ? colour_of(verdicts_[i]) : Colour::Panel);
    if (i < verdicts_.size())
      icon_of(verdicts_[i], Colour::OnAccent).paint(&painter, tile.adjusted(4, 4, -4, -4));
  }
}

CountTile::CountTile(const QString& name, Colour tint) : tint_(tint) { setAccessibleName(name); }

void CountTile::set_text(const QString& figure) {
  if (figure == figure_) return;
  figure_ = figure;
  setAccessibleDescription(figure);
  update();
}

void CountTile::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  draw_ground(painter, rect(), Colour::Panel);
  const QRect inner = rect().adjusted(12, 4, -12, 0);
  const int name_height = height() / 4;
  painter.setPen(colour(Colour::MutedText));
  draw_fitted(painter, inner.adjusted(0, 0, 0, name_height - inner.height()), Qt::AlignCenter,
              accessibleName(), name_height);
  painter.setPen(colour(tint_));
  draw_fitted(painter, inner.adjusted(0, name_height - 4, 0, 0), Qt::AlignCenter, figure_, height());
}

}  // namespace sheetlight::ui

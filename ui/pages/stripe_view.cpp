#include "ui/pages/stripe_view.hpp"

#include <QLabel>
#include <QPainter>
#include <array>

#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/picture_view.hpp"

namespace sheetlight::ui {
namespace {

enum Mark { kFound, kSaturated, kRejected };

/// They lie on the camera's picture, so they do not follow the theme.
constexpr std::array<QRgb, 3> kMarkColours{0x1fc873, 0xf04fd0, 0xf0a020};
constexpr QRgb kGuideColour = 0x5aa2ff;

Mark mark_of(const Peak& peak) {
  if (peak.state == PeakState::Rejected) return kRejected;
  return peak.saturated ? kSaturated : kFound;
}

}  // namespace

StripeView::StripeView(const Session& session)
    : session_(session), picture_(new PictureView), key_(make_label({}, Role::Muted)) {
  key_->setTextFormat(Qt::RichText);
  key_->setWordWrap(false);
  key_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  key_->setToolTip(tr("Peaks in this picture. Lower the exposure when many are saturated."));
  auto* marks = make_tool("eye", {}, tr("Mark the peaks on the picture"));
  marks->setCheckable(true);
  marks->setChecked(true);
  auto* fit = make_tool("fit", {}, tr("Fit the picture (or double-click it). The wheel zooms to the pixel."));
  QWidget* bar = row({key_, marks, fit}, 0, 2);
  bar->layout()->setContentsMargins(kPanelMargin, 5, 6, 5);
  lay_out(this, QBoxLayout::TopToBottom, 0, 0, {bar, rule(Qt::Horizontal), picture_});

  picture_->set_overlay(
      [this](QPainter& painter, const QTransform& transform) { paint_marks(painter, transform); });
  connect(fit, &QToolButton::clicked, picture_, &PictureView::fit);
  connect(marks, &QToolButton::toggled, this, [this](bool on) {
    marks_shown_ = on;
    picture_->update();
  });
  connect(&session_, &Session::settings_changed, this, &StripeView::follow);
  connect(&session_, &Session::picture_changed, this, &StripeView::follow);
  connect(&session_, &Session::state_changed, this, &StripeView::follow);
}

void StripeView::mark_line(std::optional<int> line) {
  if (std::exchange(line_, line) != line) picture_->update();
}

void StripeView::showEvent(QShowEvent* /*event*/) { follow(); }

void StripeView::follow() {
  if (!isVisible()) return;
  const LatestPicture& latest = session_.latest();
  picture_->set_placeholder(session_.state() == Session::State::Disconnected
                                ? tr("The camera's picture appears here once a source is connected.")
                                : tr("Waiting for a picture…"));
  picture_->set_picture(latest.picture);
  if (!latest.found) {
    key_->setText(tr("No picture"));
    return;
  }
  std::array<int, 3> counts{};
  for (const Peak& peak : latest.found->stripe.peaks)
    counts[mark_of(peak)] += int{peak.state != PeakState::None};
  const std::array names{tr("%1 found"), tr("%1 saturated"), tr("%1 rejected")};
  QStringList entries;
  for (int mark = 0; mark < 3; ++mark) {
    entries << QString("<span style='color:%1'>●</span>&nbsp;%2")
                   .arg(QColor(kMarkColours[mark]).name(), names[mark].arg(counts[mark]));
  }
  key_->setText(entries.join(" &nbsp; "));
}

void StripeView::paint_marks(QPainter& painter, const QTransform& widget_from_picture) const {
  const auto& found = session_.latest().found;
  if (!found) return;
  const Stripe& stripe = found->stripe;
  const bool across = stripe.direction == StripeDirection::Across;
  const auto place = [&](double line, double position) {
    return widget_from_picture.map(across ? QPointF(line, position) : QPointF(position, line));
  };
  painter.setRenderHint(QPainter::Antialiasing, false);
  if (const ScanSettings& settings = session_.settings();
      settings.travel_by == TravelBy::Sight && settings.track_window_px) {
    const auto [x, y, width, height] = *settings.track_window_px;
    painter.setPen(QColor(kGuideColour));
    painter.drawRect(widget_from_picture.mapRect(QRectF(x - 0.5, y - 0.5, width, height)));
  }
  if (line_) {
    painter.setPen(QPen(QColor(kGuideColour), 1, Qt::DashLine));
    painter.drawLine(place(*line_, -0.5),
                     place(*line_, (across ? found->image.height() : found->image.width()) - 0.5));
  }
  if (!marks_shown_) return;

  const double zoom = widget_from_picture.m11();
  const double length = std::max(1.0, zoom * 0.7);
  const double thickness = zoom < 2 ? 1 : 2;
  const QSizeF size = across ? QSizeF(length, thickness) : QSizeF(thickness, length);
  const QRectF visible(picture_->rect());
  for (std::size_t i = 0; i < stripe.peaks.size(); ++i) {
    const Peak& peak = stripe.peaks[i];
    const int line = static_cast<int>(i) / stripe.peaks_per_line;
    const QPointF centre = place(line, peak.position_px);
    if (peak.state == PeakState::None || !visible.contains(centre)) continue;
    painter.fillRect(QRectF(centre - QPointF(size.width() / 2, size.height() / 2), size),
                     QColor(kMarkColours[mark_of(peak)]));
  }
}

}  // namespace sheetlight::ui

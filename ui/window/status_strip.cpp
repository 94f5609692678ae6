#include "ui/window/status_strip.hpp"

#include "ui/run/station.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

/// Figures that change faster cannot be read.
constexpr int kFigureMs = 200;

/// Wide enough for `widest`, so that its neighbours stand still.
QLabel* make_figure(const char* name, const QString& widest, const QString& tooltip) {
  QLabel* label = named(name, make_caption({}));
  label->setMinimumWidth(label->fontMetrics().horizontalAdvance(widest));
  label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  label->setToolTip(tooltip);
  return label;
}

}  // namespace

StatusStrip::StatusStrip(const Session& session, const Station& station)
    : session_(session),
      station_(station),
      backend_(named("status_backend", make_caption({}))),
      figures_{make_figure("status_rate", tr("%1 frames/s").arg("00.0 k"),
                           tr("Frames turned into profiles each second")),
               make_figure("status_points", tr("%1 points/s").arg("00.0 M"), tr("Points made each second")),
               make_figure("status_latency", tr("%1 ms latency").arg("00.0"),
                           tr("From a frame's arrival to its points, in milliseconds")),
               make_figure("status_frames", tr("%1 frames").arg("0,000"), tr("Frames that were processed"))},
      losses_{
          make_figure("status_damaged", {},
                      tr("Frames that arrived incomplete. Check the cable and the packet size.")),
          make_figure("status_dropped", {},
                      tr("Frames that arrived whole while the program had no room. Lower the frame rate.")),
          make_figure("status_missing", {}, tr("Frames that the camera numbered, but that never arrived"))} {
  backend_->setToolTip(tr("Where the stripe is found"));
  lay_out(this, QBoxLayout::LeftToRight, 0, 12,
          {backend_, rule(Qt::Vertical), figures_[0], figures_[1], figures_[2], rule(Qt::Vertical),
           figures_[3], losses_[0], losses_[1], losses_[2]})
      ->setContentsMargins(0, 3, 10, 3);
  pace_.setSingleShot(true);
  pace_.callOnTimeout(this, &StatusStrip::follow);
  const auto follow_soon = [this] {
    if (!pace_.isActive()) pace_.start(kFigureMs);
  };
  connect(&session_, &Session::polled, this, follow_soon);
  connect(&station_, &Station::polled, this, follow_soon);
  connect(&session_, &Session::backend_chosen, this, &StatusStrip::follow);
  connect(&session_, &Session::state_changed, this, &StatusStrip::follow);
  follow();
}

void StatusStrip::set_about_line(bool about_line) {
  about_line_ = about_line;
  follow();
}

void StatusStrip::follow() {
  const auto& backend = session_.backend();
  backend_->setText(backend ? to_qt(backend->name()).toUpper() + " · " + to_qt(backend->device_name())
                            : tr("No back end yet"));
  // A line counts no points, and its latency is that of its verdicts.
  for (QLabel* figure : {figures_[1], figures_[2]}) figure->setVisible(!about_line_);
  about_line_ ? show_line() : show_scan();
}

void StatusStrip::show_line() {
  const LineStatus& status = station_.status();
  figures_[0]->setText(
      tr("%1 frames/s")
          .arg(status.state == LineState::Running ? short_count_text(status.frames_per_s) : "–"));
  show_frames(status.frames, status.lost);
}

void StatusStrip::show_scan() {
  // Once a scan has ended, its mean rates stay in view.
  const ScanStatus& status = session_.status();
  const auto rate = [&](double now, std::int64_t total) {
    if (status.running) return short_count_text(now);
    return status.seconds > 0 && session_.source()
               ? short_count_text(static_cast<double>(total) / status.seconds)
               : QString("–");
  };
  figures_[0]->setText(tr("%1 frames/s").arg(rate(status.frames_per_s, status.processed)));
  figures_[1]->setText(tr("%1 points/s").arg(rate(status.points_per_s, status.points)));
  figures_[2]->setText(
      tr("%1 ms latency").arg(status.latency_ms > 0 ? number_text(status.latency_ms, 1) : "–"));
  show_frames(status.processed, status.lost);
}

void StatusStrip::show_frames(std::int64_t processed, const FrameLosses& lost) {
  figures_[3]->setText(tr("%1 frames").arg(count_text(processed)));
  const std::array counts{lost.damaged, lost.dropped, lost.missing};
  const std::array words{tr("%1 damaged"), tr("%1 dropped"), tr("%1 missing")};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    losses_[i]->setText(words[i].arg(count_text(counts[i])));
    set_role(losses_[i], counts[i] > 0 ? Role::Fail : Role::Muted);
  }
}

}  // namespace sheetlight::ui

#include "ui/inspect/pointer.hpp"

#include <QAbstractButton>

#include "ui/view/cloud_view.hpp"

namespace sheetlight::ui {

Pointer::Pointer(CloudView& view) : view_(view) {
  connect(&view, &CloudView::point_picked, this, &Pointer::take);
  connect(&view, &CloudView::pick_missed, this, &Pointer::ask_again);
  connect(&view, &CloudView::pick_cancelled, this, &Pointer::cancel);
}

void Pointer::ask(QAbstractButton* tool, QStringList prompts, Done done, bool takes_openings) {
  const bool again = tool == tool_;
  cancel();
  if (again) return;
  tool_ = tool;
  prompts_ = std::move(prompts);
  done_ = std::move(done);
  takes_openings_ = takes_openings;
  tool_->setChecked(true);
  view_.set_pick_prompt(prompts_.constFirst());
  emit picks_changed();
}

void Pointer::cancel() {
  if (tool_ == nullptr) return;
  std::exchange(tool_, nullptr)->setChecked(false);
  picks_.clear();
  view_.set_pick_prompt({});
  emit picks_changed();
}

void Pointer::ask_again() {
  if (tool_ != nullptr)
    view_.set_pick_prompt(tr("No surface is there. %1").arg(prompts_[std::ssize(picks_)]));
}

void Pointer::take(const Pick& pick) {
  if (tool_ == nullptr) return;
  if (pick.in_opening && !takes_openings_) return ask_again();
  picks_.push_back(pick);
  if (std::ssize(picks_) < prompts_.size()) {
    view_.set_pick_prompt(prompts_[std::ssize(picks_)]);
    emit picks_changed();
    return;
  }
  const std::vector<Pick> picks = picks_;
  const Done done = std::move(done_);
  cancel();
  done(picks);
}

}  // namespace sheetlight::ui

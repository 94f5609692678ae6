#include "ui/inspect/pointer.hpp"

#include <QAbstractButton>

#include "ui/view/cloud_view.hpp"

namespace sheetlight::ui {

Pointer::Pointer(CloudView& view) : view_(view) {
  connect(&view, &CloudView::point_picked, this, &Pointer::take);
  connect(&view, &CloudView::pick_cancelled, this, &Pointer::cancel);
}

void Pointer::ask(QAbstractButton* tool, QStringList prompts, Done done) {
  const bool again = tool == tool_;
  cancel();
  if (again) return;
  tool_ = tool;
  prompts_ = std::move(prompts);
  done_ = std::move(done);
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

void Pointer::take(const Pick& pick) {
  if (tool_ == nullptr) return;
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

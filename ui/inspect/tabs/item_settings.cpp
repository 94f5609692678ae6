#include "ui/inspect/tabs/item_settings.hpp"

#include <algorithm>

#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

ItemSettings::ItemSettings(const Workbench& bench) : bench_(bench) {
  lay_out(this, QBoxLayout::TopToBottom, 0, 0, {});
}

void ItemSettings::show_item(const PlanItem& item) {
  const bool another_kind = item.request.kind != request_.kind;
  name_ = item.name;
  request_ = item.request;
  const Bindings bindings = item.kind().is_tool ? bind_settings(request_) : Bindings();
  setVisible(!bindings.empty());
  if (!another_kind) return controls_->refresh();
  if (section_ != nullptr) {
    section_->hide();
    section_->deleteLater();
  }
  // Those that are taken from datums need the drawing's figures before they can be judged.
  section_ = new Section(tr("Settings"), !item.between.empty() && bindings.size() > 1);
  controls_ = bench_.make_controls(section_);
  for (const Binding& binding : bindings)
    controls_->add(*section_, binding)->setObjectName("item_" + to_qt(binding.setting().key()));
  connect(controls_, &SettingControls::edited, this, &ItemSettings::store);
  layout()->addWidget(section_);
}

void ItemSettings::store() {
  bench_.inspector.edit(tr("Change settings"), [this](Plan& plan) {
    require_valid(request_);
    if (const auto item = std::ranges::find(plan.items, name_, &PlanItem::name); item != plan.items.end())
      item->request = request_;
  });
}

}  // namespace sheetlight::ui

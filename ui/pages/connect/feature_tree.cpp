#include "ui/pages/connect/feature_tree.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QSet>
#include <QTreeWidget>

#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

QString describe_feature(const CameraFeature& feature) {
  QStringList lines{to_qt(feature.name)};
  if (!feature.description.empty()) lines << to_qt(feature.description);
  if (feature.range && feature.writable) {
    lines << FeatureTree::tr("From %1 to %2 %3")
                 .arg(QLocale().toString(feature.range->lowest, 'g', 10),
                      QLocale().toString(feature.range->highest, 'g', 10), to_qt(feature.unit));
  }
  if (!feature.writable && feature.type != FeatureType::Category)
    lines << FeatureTree::tr("The camera does not let this be changed now.");
  return lines.join('\n');
}

}  // namespace

FeatureTree::FeatureTree(Session& session)
    : session_(session),
      search_(named("feature_search", new QLineEdit)),
      tree_(named("feature_tree", new QTreeWidget)),
      description_(make_label({}, Role::Muted)),
      text_(named("feature_value", new QLineEdit)),
      choice_(make_choice({})),
      command_(make_button(tr("Execute"))),
      banner_(named("feature_banner", new Banner)) {
  search_->setPlaceholderText(tr("Search features"));
  search_->setClearButtonEnabled(true);
  text_->setToolTip(tr("Enter sends the value to the camera"));
  description_->setMinimumWidth(60);
  tree_->setHeaderLabels({tr("Feature"), tr("Value")});
  tree_->setUniformRowHeights(true);
  tree_->setIndentation(14);
  tree_->header()->resizeSection(0, fontMetrics().horizontalAdvance('0') * 23);
  QToolButton* refresh = make_tool("refresh", {}, tr("Read every value again"));
  lay_out(this, QBoxLayout::TopToBottom, kPanelMargin, 8,
          {row({search_, refresh}), tree_, description_, text_, choice_, command_, banner_});

  connect(search_, &QLineEdit::textChanged, this, [this] { filter(*tree_->invisibleRootItem(), false); });
  connect(refresh, &QToolButton::clicked, this, &FeatureTree::reload);
  connect(tree_, &QTreeWidget::currentItemChanged, this, [this] {
    banner_->clear();
    show_editor();
  });
  connect(text_, &QLineEdit::returnPressed, this, [this] {
    const bool real = chosen() != nullptr && chosen()->type == FeatureType::Float;
    set_chosen(real ? text_->text().replace(',', '.') : text_->text());
  });
  connect(choice_, &QComboBox::textActivated, this, &FeatureTree::set_chosen);
  connect(command_, &QPushButton::clicked, this, [this] { set_chosen({}); });
  connect(&session_, &Session::source_changed, this, [this] {
    banner_->clear();
    fill({});
    reload();
  });
  show_editor();
}

void FeatureTree::showEvent(QShowEvent* /*event*/) { reload(); }

void FeatureTree::reload() {
  const std::shared_ptr<FrameSource>& source = session_.source();
  if (!isVisible() || !source || source->camera() == nullptr) return;
  worker_.post([source] { return source->camera()->features(); },
               [this, asked = source.get()](std::vector<CameraFeature> features) {
                 if (asked == session_.source().get()) fill(std::move(features));
               },
               [this](const QString& message) { banner_->show_error(message); });
}

void FeatureTree::fill(std::vector<CameraFeature> features) {
  const QSignalBlocker quiet(tree_);
  const std::string current = chosen() != nullptr ? chosen()->name : "";
  const int scrolled = tree_->verticalScrollBar()->value();
  QSet<QString> open;
  for (const auto& [item, feature] : feature_of_) {
    if (item->isExpanded()) open.insert(to_qt(feature->name));
  }

  feature_of_.clear();
  tree_->clear();
  features_ = std::move(features);
  for (const CameraFeature& feature : features_) add(*tree_->invisibleRootItem(), feature);
  for (QTreeWidgetItemIterator item(tree_); *item != nullptr; ++item) {
    const std::string& name = feature_of_.at(*item)->name;
    (*item)->setExpanded(open.contains(to_qt(name)));
    if (name == current) tree_->setCurrentItem(*item);
  }
  filter(*tree_->invisibleRootItem(), false);
  tree_->doItemsLayout();
  tree_->verticalScrollBar()->setValue(scrolled);
  show_editor();
}

void FeatureTree::add(QTreeWidgetItem& parent, const CameraFeature& feature) {
  const QString value = feature.readable ? to_qt(feature.value + " " + feature.unit).trimmed() : QString();
  auto* item =
      new QTreeWidgetItem(&parent, {to_qt(feature.label.empty() ? feature.name : feature.label), value});
  item->setFirstColumnSpanned(feature.type == FeatureType::Category);
  feature_of_[item] = &feature;
  for (const CameraFeature& child : feature.children) add(*item, child);
}

bool FeatureTree::filter(QTreeWidgetItem& item, bool parent_matches) {
  const QString wanted = search_->text().remove(' ');
  const auto known = feature_of_.find(&item);
  const bool matches = parent_matches ||
                       (known != feature_of_.end() && to_qt(known->second->name + "\n" + known->second->label)
                                                          .remove(' ')
                                                          .contains(wanted, Qt::CaseInsensitive));
  bool any_child = false;
  for (int i = 0; i < item.childCount(); ++i) any_child = filter(*item.child(i), matches) || any_child;
  if (known == feature_of_.end()) return any_child;
  item.setHidden(!matches && !any_child);
  if (any_child && !wanted.isEmpty()) item.setExpanded(true);
  return matches || any_child;
}

const CameraFeature* FeatureTree::chosen() const {
  const auto found = feature_of_.find(tree_->currentItem());
  return found == feature_of_.end() ? nullptr : found->second;
}

void FeatureTree::show_editor() {
  const CameraFeature* feature = chosen();
  const FeatureType type = feature != nullptr && feature->writable ? feature->type : FeatureType::Category;
  text_->setVisible(type == FeatureType::Integer || type == FeatureType::Float || type == FeatureType::Text);
  choice_->setVisible(type == FeatureType::Boolean || type == FeatureType::Enumeration);
  command_->setVisible(type == FeatureType::Command);
  if (feature == nullptr) {
    description_->setText(features_.empty() ? tr("Connect a GenICam camera to see its features.")
                                            : tr("Choose a feature to read about it or change it."));
    return;
  }
  description_->setText(describe_feature(*feature));
  text_->setText(to_qt(feature->value));
  choice_->clear();
  if (type == FeatureType::Boolean) choice_->addItems({"false", "true"});
  for (const std::string& choice : feature->choices) choice_->addItem(to_qt(choice));
  choice_->setCurrentText(to_qt(feature->value));
}

void FeatureTree::set_chosen(const QString& value) {
  if (chosen() == nullptr) return;
  banner_->clear();
  // One feature may change or unlock any other.
  session_.set_camera(
      {.features = {{chosen()->name, value.toStdString()}}},
      [this](const std::vector<std::string>& warnings) {
        banner_->show_message(Banner::Kind::Warning, lines_text(warnings));
        reload();
      },
      [this](const QString& message) {
        banner_->show_error(message);
        reload();
      });
}

}  // namespace sheetlight::ui

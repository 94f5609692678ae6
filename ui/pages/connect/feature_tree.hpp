#pragma once

#include <QCoreApplication>
#include <QWidget>
#include <map>

#include "ui/session/session.hpp"

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace sheetlight::ui {

class Banner;

/// Every GenICam feature of the camera, with a search and an editor for the chosen one.
class FeatureTree : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(FeatureTree)

 public:
  explicit FeatureTree(Session& session);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void reload();
  void fill(std::vector<CameraFeature> features);
  void add(QTreeWidgetItem& parent, const CameraFeature& feature);
  /// Returns whether the item stays in view.
  bool filter(QTreeWidgetItem& item, bool parent_matches);
  void show_editor();
  void set_chosen(const QString& value);
  [[nodiscard]] const CameraFeature* chosen() const;

  Session& session_;
  QLineEdit* search_;
  QTreeWidget* tree_;
  QLabel* description_;
  QLineEdit* text_;
  QComboBox* choice_;
  QPushButton* command_;
  Banner* banner_;
  std::vector<CameraFeature> features_;
  std::map<const QTreeWidgetItem*, const CameraFeature*> feature_of_;
  Worker worker_;
};

}  // namespace sheetlight::ui

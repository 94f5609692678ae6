#pragma once

#include <QCoreApplication>
#include <QWidget>

class QListWidget;

namespace sheetlight::ui {

class Document;

/// The document's scans with their serials, times and verdicts: select one, show or hide it with its eye,
/// rename it, remove it.
class ScanList : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ScanList)

 public:
  explicit ScanList(Document& document);

 private:
  void follow_document();

  Document& document_;
  QListWidget* list_;
  QWidget* remove_;
};

}  // namespace sheetlight::ui

#pragma once

#include <QString>
#include <QWidget>
#include <functional>
#include <memory>

#include "core/base/files.hpp"

class QLabel;

namespace sheetlight {
class Backend;
}

namespace sheetlight::ui {

class CloudView;
class Document;

/// Gives the back end for brief work, as the commands choose it. It is called from any thread.
using BriefBackend = std::function<std::shared_ptr<Backend>()>;

enum class Verdict { None, Pass, Invalid, Fail };

/// Shows a verdict in large letters on its colour, or hides the label when there is none.
void show_verdict_on(QLabel& badge, Verdict verdict);

/// The Inspect step's side panel: clean, align, mesh, measure and compare the document's selected scan, and
/// judge it by the document's plan. It runs the plan on each finished scan, also while it is hidden, and owns
/// the view's annotations and pick prompt. It wants 340 pixels of width, and scrolls by itself.
class InspectPanel : public QWidget {
  Q_OBJECT

 public:
  /// It uses neither `document` nor `view` while it is being destroyed.
  InspectPanel(Document& document, CloudView& view, BriefBackend backend, QWidget* parent = nullptr);
  ~InspectPanel() override;

  /// While a scan runs, the last part's labels and verdict are withdrawn.
  void set_scanning(bool scanning);

  /// Of the selected scan. None while it is being measured, and for a plan without limits.
  [[nodiscard]] Verdict verdict() const;
  /// One line, such as "Failed: Hole B".
  [[nodiscard]] QString summary() const;
  /// Whether anything is being computed or written.
  [[nodiscard]] bool busy() const;

  /// These three work in the background, and end in saved() or failed().
  void open_plan(const Path& path);
  void save_plan(const Path& path);
  void save_report(const Path& path);
  /// What reports call the document's rig.
  void set_rig_name(const QString& name);
  /// Whether there are results for save_report().
  [[nodiscard]] bool has_results() const;

 signals:
  /// verdict(), summary() or has_results() may have changed.
  void results_changed();
  void saved(const QString& message);
  /// The panel shows the message too, but may be hidden.
  void failed(const QString& message);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sheetlight::ui

#pragma once

#include <QObject>
#include <QStringList>
#include <functional>
#include <vector>

#include "ui/view/view_types.hpp"

class QAbstractButton;

namespace sheetlight::ui {

class CloudView;

/// Asks for clicks on the part, on behalf of one tool at a time.
class Pointer : public QObject {
  Q_OBJECT

 public:
  using Done = std::function<void(const std::vector<Pick>&)>;

  explicit Pointer(CloudView& view);

  /// Shows each prompt in turn, and keeps `tool` pressed meanwhile. Asking again for the same tool gives up.
  /// A click inside a hole counts only with `takes_openings`; any other miss asks again.
  void ask(QAbstractButton* tool, QStringList prompts, Done done, bool takes_openings = false);
  void cancel();
  /// The clicks so far.
  [[nodiscard]] const std::vector<Pick>& picks() const { return picks_; }

 signals:
  void picks_changed();

 private:
  void take(const Pick& pick);
  void ask_again();

  CloudView& view_;
  QAbstractButton* tool_ = nullptr;
  QStringList prompts_;
  std::vector<Pick> picks_;
  Done done_;
  bool takes_openings_ = false;
};

}  // namespace sheetlight::ui

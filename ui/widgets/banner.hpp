#pragma once

#include <QFrame>
#include <array>
#include <functional>

class QLabel;
class QPushButton;

namespace sheetlight::ui {

class Task;

/// A message in plain words, placed where it applies. Hidden while it has nothing to say.
class Banner : public QFrame {
  Q_OBJECT

 public:
  enum class Kind { Information, Success, Warning, Error };

  explicit Banner(QWidget* parent = nullptr);

  /// Lays it over the foot of `host`, in place of a row in a layout, so that no control moves when it comes.
  void float_over(QWidget& host);

  /// `text` is plain text; its first letter is made a capital unless it starts with a file's name.
  void show_message(Kind kind, const QString& text);
  void show_error(const QString& text) { show_message(Kind::Error, text); }
  /// Adds a button to the message that is showing. Pressing it clears the banner, then calls `action`.
  void offer(const QString& label, std::function<void()> action);
  /// Adds a second button beside the first.
  void offer_also(const QString& label, std::function<void()> action);
  void clear();

  /// Empty when cleared.
  [[nodiscard]] QString text() const;
  [[nodiscard]] bool has_offer() const { return offers_[0].action != nullptr; }
  [[nodiscard]] Kind kind() const { return kind_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Offer {
    QPushButton* button = nullptr;
    std::function<void()> action;

    void make(const QString& label, std::function<void()> offered);
  };

  void take_place();

  bool floats_ = false;
  Kind kind_ = Kind::Information;
  QLabel* label_;
  std::array<Offer, 2> offers_;
};

/// A task's label, progress and Cancel button. Hidden while the task is idle.
class TaskBar : public QFrame {
  Q_OBJECT

 public:
  explicit TaskBar(Task& task, QWidget* parent = nullptr);
};

}  // namespace sheetlight::ui

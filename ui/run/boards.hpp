#pragma once

#include <QWidget>
#include <vector>

#include "jobs/line/part_result.hpp"
#include "ui/widgets/verdict_look.hpp"

/// The Run page's widgets that are read from across the floor. Their letters grow with the room.
namespace sheetlight::ui {

/// "Hole A is too large: 8.250 mm", for each check that failed; or else the part's grounds.
QString why_of(const PartResult& part);

/// One large word on a coloured ground, the reason beside it, and a small line that says whose it is.
class VerdictBoard : public QWidget {
  Q_OBJECT
  Q_PROPERTY(QString text READ text)

 public:
  VerdictBoard();

  /// The Panel colour stands for no verdict.
  void show_words(Colour ground, const QString& word, const QString& why, const QString& whose);
  [[nodiscard]] QString text() const { return word_ + "\n" + why_ + "\n" + whose_; }

  [[nodiscard]] QSize sizeHint() const override { return {900, 190}; }
  [[nodiscard]] QSize minimumSizeHint() const override { return {400, 130}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Colour ground_ = Colour::Panel;
  QString word_;
  QString why_;
  QString whose_;
};

/// A coloured tile for each of the last parts, the newest at the left.
class VerdictRow : public QWidget {
  Q_OBJECT

 public:
  static constexpr std::size_t kVerdicts = 12;

  VerdictRow() { setFixedHeight(2 * fontMetrics().height() + 8); }

  void set_verdicts(std::vector<PartVerdict> newest_first);
  [[nodiscard]] const std::vector<PartVerdict>& verdicts() const { return verdicts_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::vector<PartVerdict> verdicts_;
};

/// A large figure under its name.
class CountTile : public QWidget {
  Q_OBJECT
  Q_PROPERTY(QString text READ text)

 public:
  CountTile(const QString& name, Colour tint);

  void set_text(const QString& figure);
  [[nodiscard]] QString text() const { return figure_; }

  [[nodiscard]] QSize sizeHint() const override { return {200, 92}; }
  [[nodiscard]] QSize minimumSizeHint() const override { return {90, 70}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Colour tint_;
  QString figure_;
};

}  // namespace sheetlight::ui

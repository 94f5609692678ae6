#pragma once

#include <QObject>
#include <QString>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "core/base/progress.hpp"

namespace sheetlight::ui {

/// Runs one piece of slow work at a time on another thread, and reports on the GUI thread.
///
///   task_.run(tr("Meshing"), [cloud](const Progress& progress) { return mesh(*cloud, progress); },
///             [this](PointCloud mesh) { show(std::move(mesh)); });
///
/// The work must own what it uses: capture by value, and never a widget.
class Task : public QObject {
  Q_OBJECT

 public:
  explicit Task(QObject* parent = nullptr);
  /// Cancels the work and waits for it. Nothing more is reported.
  ~Task() override;

  /// Calls `done` with what `work` returns, unless it throws or is cancelled. Work still running is
  /// cancelled, and ends before this begins. An exception from `done` is reported like one from `work`.
  template <class Work, class Done>
  void run(const QString& label, Work work, Done done) {
    start(label, [work = std::move(work), done = std::move(done)](const Progress& progress) mutable -> Reply {
      using Result = std::invoke_result_t<Work&, const Progress&>;
      if constexpr (std::is_void_v<Result>) {
        work(progress);
        return done;
      } else {
        return
            [done, result = std::make_shared<Result>(work(progress))]() mutable { done(std::move(*result)); };
      }
    });
  }

  void cancel();
  [[nodiscard]] bool busy() const { return current_ != nullptr; }
  [[nodiscard]] const QString& label() const { return label_; }

 signals:
  /// Turns false before `done`, failed() or cancelled().
  void busy_changed(bool busy);
  void progressed(const QString& stage, double fraction);
  void failed(const QString& message);
  void cancelled();

 private:
  using Reply = std::function<void()>;
  struct Job;

  void start(const QString& label, std::function<Reply(const Progress&)> work);
  void finish(const std::shared_ptr<Job>& job);

  std::shared_ptr<Job> current_;
  QString label_;
};

}  // namespace sheetlight::ui

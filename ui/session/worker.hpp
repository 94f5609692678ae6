#pragma once

#include <QObject>
#include <QThreadPool>
#include <functional>
#include <memory>
#include <type_traits>

#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

/// Talks to a device off the GUI thread. Unlike a Task it drops nothing: work is done in the order in which
/// it was posted, and replies come in that order on the GUI thread. The destructor waits for all of it.
class Worker {
 public:
  using Failed = std::function<void(const QString& message)>;

  Worker() { pool_.setMaxThreadCount(1); }

  /// What `work` has captured is destroyed on the worker's thread, which is how a device is closed.
  template <class Work, class Done>
  void post(Work work, Done done, Failed failed = {}) {
    ++pending_;
    pool_.start([this,
                 held = std::make_shared<std::unique_ptr<Work>>(std::make_unique<Work>(std::move(work))),
                 done = std::move(done), failed = std::move(failed)] {
      std::function<void()> reply;
      try {
        const std::unique_ptr<Work> own = std::move(*held);
        if constexpr (std::is_void_v<std::invoke_result_t<Work&>>) {
          (*own)();
          reply = done;
        } else {
          reply = [done, result = std::make_shared<std::invoke_result_t<Work&>>((*own)())] {
            done(std::move(*result));
          };
        }
      } catch (const std::exception& error) {
        reply = [failed, message = to_qt(error.what())] {
          if (failed) failed(message);
        };
      }
      const auto deliver = [this, reply] {
        --pending_;
        reply();
      };
      QMetaObject::invokeMethod(&receiver_, deliver, Qt::QueuedConnection);
    });
  }

  /// Lets go of `things` on the worker's thread.
  template <class... Things>
  void dispose(Things... things) {
    post([... things = std::move(things)] { ((void)things, ...); }, [] {});
  }

  [[nodiscard]] bool busy() const { return pending_ > 0; }

 private:
  QObject receiver_;
  int pending_ = 0;
  QThreadPool pool_;  // last, so that it is drained while the rest still stands
};

}  // namespace sheetlight::ui

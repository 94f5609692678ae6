#pragma once

#include <cstddef>

namespace sheetlight {

/// The cores that this process may use.
int worker_count();

namespace detail {
void run_in_parallel(std::size_t count, const void* body, void (*call)(const void*, std::size_t));
}

/// Calls `body(i)` for each i below `count`, on the calling thread and a shared pool, and rethrows the
/// first exception. It allocates nothing, and may be nested or called from several threads at once.
/// Indices are handed out one at a time, so make each worth at least a few microseconds.
template <class Body>
void parallel_for(std::size_t count, const Body& body) {
  detail::run_in_parallel(count, &body,
                          [](const void* erased, std::size_t i) { (*static_cast<const Body*>(erased))(i); });
}

/// Calls `body(begin, end)` for consecutive ranges of at most `grain` indices that cover `count`.
template <class Body>
void parallel_ranges(std::size_t count, std::size_t grain, const Body& body) {
  parallel_for((count + grain - 1) / grain, [&](std::size_t i) {
    const std::size_t begin = i * grain;
    body(begin, count - begin < grain ? count : begin + grain);
  });
}

}  // namespace sheetlight

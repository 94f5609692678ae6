#include "acquisition/camera/aravis/leader_patience.hpp"

#include <condition_variable>
#include <utility>

namespace sheetlight::aravis {
namespace {

/// Half of Aravis's usual wait, so that a frame which broke off is given up on time.
constexpr std::chrono::milliseconds kLookInterval{50};

}  // namespace

void LeaderPatience::hear(void* patience, ArvStreamCallbackType event, ArvBuffer* /*buffer*/) {
  // The other events also come from a stream that has outlived its LeaderPatience.
  if (event == ARV_STREAM_CALLBACK_TYPE_START_BUFFER) static_cast<LeaderPatience*>(patience)->count(1);
  if (event == ARV_STREAM_CALLBACK_TYPE_BUFFER_DONE) static_cast<LeaderPatience*>(patience)->count(-1);
}

void LeaderPatience::attend(ArvStream* stream) {
  const std::scoped_lock attending(mutex_);
  stream_ = stream;
  g_object_get(stream_, "frame-retention", &usual_retention_us_, nullptr);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    std::condition_variable_any sleeper;
    while (!sleeper.wait_for(lock, stop, kLookInterval, [&] { return stop.stop_requested(); })) {
      if (packets() != packets_at_leader_) be_patient(false);
    }
  });
}

void LeaderPatience::release() {
  thread_ = {};
  const std::scoped_lock lock(mutex_);
  stream_ = nullptr;
}

void LeaderPatience::count(int opened) {
  const std::scoped_lock lock(mutex_);
  if (stream_ == nullptr) return;
  open_frames_ += opened;
  if (opened > 0) packets_at_leader_ = packets();
  be_patient(open_frames_ == 1 && packets() == packets_at_leader_);
}

void LeaderPatience::be_patient(bool patient) {
  if (std::exchange(patient_, patient) != patient)
    g_object_set(stream_, "frame-retention", patient ? G_MAXUINT : usual_retention_us_, nullptr);
}

std::uint64_t LeaderPatience::packets() const {
  return arv_stream_get_info_uint64_by_name(stream_, "n_received_packets");
}

}  // namespace sheetlight::aravis

#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <arv.h>

#include "acquisition/camera/camera_control.hpp"
#include "core/base/error.hpp"

/// Only this folder and the loopback camera see Aravis's types.
namespace sheetlight::aravis {

struct Unref {
  void operator()(gpointer object) const { g_object_unref(object); }
};
template <class T>
using Owned = std::unique_ptr<T, Unref>;

/// Releasing an object of a camera that has vanished waits seconds for replies, so another thread does it.
void release_in_background(gpointer object);

/// The camera answered, and said no.
class Refusal : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// An open camera that this program controls. Only probe() and the functions about loss are thread safe.
class Connection {
 public:
  /// `source` is "gige:ADDRESS", which talks to that address alone, or "genicam:ID", which searches.
  explicit Connection(const std::string& source);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] const CameraIdentity& identity() const { return identity_; }
  [[nodiscard]] const std::string& name() const { return identity_.source; }
  [[nodiscard]] ArvCamera* camera() const { return camera_.get(); }
  [[nodiscard]] ArvDevice* device() const { return arv_camera_get_device(camera()); }
  [[nodiscard]] bool is_gige() const { return arv_camera_is_gv_device(camera()) != 0; }
  [[nodiscard]] bool has_clock() const { return has_clock_; }

  /// Sets the largest packet size that comes through from a GigE camera.
  void fit_packet_size();

  /// Calls an Aravis function that takes a GError last. Throws Refusal, or DeviceError when the camera does
  /// not answer; from then on it is lost, and every call fails at once. `doing` completes "refused to".
  template <class Function, class... Arguments>
  auto call(std::string_view doing, Function function, Arguments... arguments) {
    if (lost()) throw DeviceError(loss_message());
    GError* error = nullptr;
    if constexpr (std::is_void_v<std::invoke_result_t<Function, Arguments..., GError**>>) {
      function(arguments..., &error);
      check(error, doing);
    } else {
      const auto result = function(arguments..., &error);
      check(error, doing);
      return result;
    }
  }

  bool has(const std::string& feature);
  std::int64_t integer(const std::string& feature);
  void set_integer(const std::string& feature, std::int64_t value);
  std::string text(const std::string& feature);
  void set_text(const std::string& feature, const std::string& value);
  /// The available entries of an enumeration.
  std::vector<std::string> choices(const std::string& feature);

  /// Whether the camera answers and still obeys this program. Blocks for seconds when it does not answer.
  [[nodiscard]] bool probe() const;
  void mark_lost() { lost_ = true; }
  [[nodiscard]] bool lost() const { return lost_; }
  [[nodiscard]] std::string loss_message() const;

 private:
  void check(GError* error, std::string_view doing);
  void take_control();

  CameraIdentity identity_;
  Owned<ArvCamera> camera_;
  bool has_clock_ = true;
  std::atomic<bool> lost_ = false;
};

inline std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string join(const std::vector<std::string>& words);

}  // namespace sheetlight::aravis

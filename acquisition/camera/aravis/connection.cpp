#include "acquisition/camera/aravis/connection.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <thread>

#include <arpa/inet.h>
#include <netdb.h>
#include <unistd.h>

#include "core/base/phrase.hpp"
#include "core/base/setting.hpp"
#include "core/scan/frames/frame.hpp"

namespace sheetlight::aravis {
namespace {

using namespace std::chrono_literals;

// Registers that every GigE Vision camera has.
constexpr guint64 kHeartbeatTimeoutRegister = 0x938;
constexpr guint64 kPrivilegeRegister = 0xA00;
constexpr guint32 kControlPrivileges = 3;

constexpr int kEthernetPacketBytes = 1500;

/// Aravis keeps one list of the cameras that it found.
std::mutex discovery_mutex;

struct Failure {
  int code = -1;  ///< An ArvDeviceError, or -1 for an error of another kind.
  std::string message;
};

Failure take_failure(GError* error) {
  if (error == nullptr) return {-1, phrase("no reason given")};
  Failure failure{error->domain == ARV_DEVICE_ERROR ? error->code : -1, text_of(error->message)};
  g_error_free(error);
  std::ranges::replace(failure.message, '\n', ' ');
  return failure;
}

[[noreturn]] void throw_held(const std::string& source) {
  throw DeviceError(
      phrase("{} is held by another program; close that program, or wait until it lets go", source));
}

[[noreturn]] void throw_unopened(const std::string& source, GError* error) {
  const Failure failure = take_failure(error);
  if (failure.code == ARV_DEVICE_ERROR_PROTOCOL_ERROR_ACCESS_DENIED ||
      failure.message.find("LIBUSB_ERROR_BUSY") != std::string::npos) {
    throw_held(source);
  }
  if (failure.code == ARV_DEVICE_ERROR_TIMEOUT || failure.code == ARV_DEVICE_ERROR_NOT_FOUND) {
    throw DeviceError(phrase("no camera answers at {}; check its power, cable and address ({} lists them)",
                             source, task::kListCameras));
  }
  throw DeviceError(phrase("cannot open {}: {}; run {}", source, failure.message, task::kDoctor));
}

Owned<GInetAddress> to_glib(const in_addr& address) {
  return Owned<GInetAddress>(
      g_inet_address_new_from_bytes(reinterpret_cast<const guint8*>(&address), G_SOCKET_FAMILY_IPV4));
}

sockaddr_in resolve(const std::string& source, const std::string& host) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(3956)};
  if (::inet_pton(AF_INET, host.c_str(), &address.sin_addr) == 1) return address;
  const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  // The resolver would read a mistyped "192.168.1" as another host's address.
  const bool is_name = host.find_first_not_of("0123456789.") != std::string::npos;
  if (!is_name || ::getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) {
    throw UsageError(phrase("{} is not a camera's address; write it as gige:192.168.1.20", source));
  }
  address.sin_addr = reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr;
  ::freeaddrinfo(found);
  return address;
}

/// Connecting a datagram socket sends nothing; it only makes the kernel choose the route.
in_addr interface_toward(const std::string& source, const sockaddr_in& camera) {
  const int socket = ::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  sockaddr_in local{};
  socklen_t size = sizeof local;
  const bool routed = ::connect(socket, reinterpret_cast<const sockaddr*>(&camera), sizeof camera) == 0 &&
                      ::getsockname(socket, reinterpret_cast<sockaddr*>(&local), &size) == 0;
  const int error = errno;
  ::close(socket);
  if (!routed) {
    throw DeviceError(
        phrase("cannot reach {}: {}; give a network interface an address in the camera's subnet", source,
               std::strerror(error)));
  }
  return local.sin_addr;
}

Owned<ArvCamera> connect_to(const std::string& source) {
  const std::string id = source.substr(source.find(':') + 1);
  GError* error = nullptr;
  Owned<ArvDevice> device;
  if (source.starts_with("gige:")) {
    const sockaddr_in address = resolve(source, id);
    device.reset(arv_gv_device_new(to_glib(interface_toward(source, address)).get(),
                                   to_glib(address.sin_addr).get(), &error));
  } else {
    if (id.empty())
      throw UsageError(
          phrase("genicam: needs a camera's id after the colon; {} lists them", task::kListCameras));
    const std::scoped_lock lock(discovery_mutex);
    device.reset(arv_open_device(id.c_str(), &error));
  }
  Owned<ArvCamera> camera(device ? arv_camera_new_with_device(device.get(), &error) : nullptr);
  if (!camera) throw_unopened(source, error);
  return camera;
}

std::string address_of(ArvGvDevice* device) {
  gchar* text = g_inet_address_to_string(
      g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(arv_gv_device_get_device_address(device))));
  std::string address = text_of(text);
  g_free(text);
  return address;
}

}  // namespace

void release_in_background(gpointer object) { std::thread(g_object_unref, object).detach(); }

std::string join(const std::vector<std::string>& words) {
  std::string joined;
  for (const std::string& word : words) joined.append(joined.empty() ? "" : ", ").append(word);
  return joined;
}

Connection::Connection(const std::string& source) : identity_{.source = source}, camera_(connect_to(source)) {
  identity_.vendor = text_of(arv_camera_get_vendor_name(camera(), nullptr));
  identity_.model = text_of(arv_camera_get_model_name(camera(), nullptr));
  identity_.serial = text_of(arv_camera_get_device_serial_number(camera(), nullptr));
  identity_.protocol = is_gige() ? "GigEVision" : "USB3Vision";
  if (is_gige()) take_control();
  // A camera that a crashed program left running would refuse a new region. An idle one may refuse this.
  arv_camera_stop_acquisition(camera(), nullptr);
  if (!is_gige()) return;

  ArvGvDevice* gige = ARV_GV_DEVICE(device());
  identity_.address = address_of(gige);
  // Without a tick frequency Aravis puts the host's time in place of the camera's, and does not say so.
  has_clock_ = arv_gv_device_get_timestamp_tick_frequency(gige, nullptr) != 0;
  // A packet socket would need privileges, and would also see the traffic of other programs.
  arv_gv_device_set_stream_options(gige, ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
  arv_gv_device_set_packet_size_adjustment(gige, ARV_GV_PACKET_SIZE_ADJUSTMENT_NEVER);
}

void Connection::fit_packet_size() {
  if (!is_gige() || lost()) return;
  ArvGvDevice* gige = ARV_GV_DEVICE(device());
  // Aravis tries the path only when the description has this feature, though it then fires the test packet
  // through the register that every camera has. Should none come, the size stays at what any path carries.
  constexpr const char* kFire = "GevSCPSFireTestPacket";
  if (arv_device_get_feature(device(), kFire) == nullptr) {
    arv_gc_set_default_node_data(arv_device_get_genicam(device()), kFire,
                                 R"(<Boolean Name="GevSCPSFireTestPacket"><Value>0</Value></Boolean>)",
                                 nullptr);
    if (arv_gv_device_get_packet_size(gige, nullptr) > kEthernetPacketBytes)
      arv_gv_device_set_packet_size(gige, kEthernetPacketBytes, nullptr);
  }
  arv_gv_device_auto_packet_size(gige, nullptr);
}

Connection::~Connection() {
  if (lost()) release_in_background(camera_.release());
}

void Connection::take_control() {
  ArvGvDevice* gige = ARV_GV_DEVICE(device());
  if (arv_gv_device_is_controller(gige) != 0) return;
  // A program that was killed holds its camera until the heartbeat runs out.
  guint32 timeout_ms = 0;
  arv_device_read_register(device(), kHeartbeatTimeoutRegister, &timeout_ms, nullptr);
  const auto deadline = Clock::now() + std::chrono::milliseconds(std::min(timeout_ms, 5000U)) + 300ms;
  while (arv_gv_device_take_control(gige, nullptr) == 0) {
    if (Clock::now() > deadline) throw_held(name());
    std::this_thread::sleep_for(100ms);
  }
}

bool Connection::probe() const {
  guint32 value = 0;
  if (lost() || arv_device_read_register(device(), is_gige() ? kPrivilegeRegister : 0, &value, nullptr) == 0)
    return false;
  return !is_gige() || (value & kControlPrivileges) != 0;
}

std::string Connection::loss_message() const {
  return phrase("{} stopped answering; check its cable and power, then start again", name());
}

void Connection::check(GError* error, std::string_view doing) {
  if (error == nullptr) return;
  const Failure failure = take_failure(error);
  if (failure.code == ARV_DEVICE_ERROR_TIMEOUT || failure.code == ARV_DEVICE_ERROR_NOT_CONNECTED ||
      failure.code == ARV_DEVICE_ERROR_TRANSFER_ERROR || failure.code == ARV_DEVICE_ERROR_NOT_CONTROLLER) {
    mark_lost();
    throw DeviceError(loss_message());
  }
  throw Refusal(phrase("{} refused to {}: {}", name(), doing, failure.message));
}

bool Connection::has(const std::string& feature) {
  return call(phrase("describe {}", feature), arv_camera_is_feature_available, camera(), feature.c_str()) !=
             0 &&
         call(phrase("describe {}", feature), arv_camera_is_feature_implemented, camera(), feature.c_str()) !=
             0;
}

std::int64_t Connection::integer(const std::string& feature) {
  return call(phrase("tell {}", feature), arv_camera_get_integer, camera(), feature.c_str());
}

void Connection::set_integer(const std::string& feature, std::int64_t value) {
  call(phrase("set {} to {}", feature, value), arv_camera_set_integer, camera(), feature.c_str(), value);
}

std::string Connection::text(const std::string& feature) {
  return text_of(call(phrase("tell {}", feature), arv_camera_get_string, camera(), feature.c_str()));
}

void Connection::set_text(const std::string& feature, const std::string& value) {
  call(phrase("set {} to {}", feature, value), arv_camera_set_string, camera(), feature.c_str(),
       value.c_str());
}

std::vector<std::string> Connection::choices(const std::string& feature) {
  if (!has(feature)) return {};
  guint count = 0;
  const char** names = call(phrase("list {}", feature), arv_camera_dup_available_enumerations_as_strings,
                            camera(), feature.c_str(), &count);
  std::vector<std::string> choices(names, names + count);
  g_free(static_cast<gpointer>(names));
  return choices;
}

}  // namespace sheetlight::aravis

namespace sheetlight {

std::vector<CameraIdentity> list_cameras() {
  using aravis::text_of;
  const std::scoped_lock lock(aravis::discovery_mutex);
  arv_update_device_list();
  std::vector<CameraIdentity> cameras;
  for (unsigned i = 0; i < arv_get_n_devices(); ++i) {
    CameraIdentity camera{.vendor = text_of(arv_get_device_vendor(i)),
                          .model = text_of(arv_get_device_model(i)),
                          .serial = text_of(arv_get_device_serial_nbr(i)),
                          .protocol = text_of(arv_get_device_protocol(i)),
                          .address = text_of(arv_get_device_address(i))};
    camera.source = camera.protocol == "GigEVision" ? "gige:" + camera.address
                                                    : "genicam:" + text_of(arv_get_device_id(i));
    cameras.push_back(std::move(camera));
  }
  return cameras;
}

}  // namespace sheetlight

#include <cerrno>
#include <mutex>

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "acquisition/camera/loopback/loopback_camera.hpp"
#include "core/base/error.hpp"

namespace sheetlight {
namespace {

void raise_loopback_interface() {
  const int socket = ::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  ifreq request{};
  request.ifr_name[0] = 'l';
  request.ifr_name[1] = 'o';
  request.ifr_flags = IFF_UP;
  const bool raised = ::ioctl(socket, SIOCSIFFLAGS, &request) == 0;
  ::close(socket);
  if (!raised)
    throw DeviceError(
        "cannot bring up the loopback interface of a private network; run without CAP_SYS_ADMIN");
}

void wait_for_lock() {
  constexpr const char* kPath = "/tmp/sheetlight-loopback.lock";
  // O_CREAT fails on another user's file in /tmp. The descriptor stays open until the program ends.
  int lock = ::open(kPath, O_RDONLY | O_CLOEXEC);
  if (lock < 0) lock = ::open(kPath, O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
  while (::flock(lock, LOCK_EX) != 0) {
    if (errno != EINTR) throw FileError("cannot lock /tmp/sheetlight-loopback.lock; remove it");
  }
}

}  // namespace

void reserve_loopback_camera() {
  static std::once_flag once;
  std::call_once(once, [] { ::unshare(CLONE_NEWNET) == 0 ? raise_loopback_interface() : wait_for_lock(); });
}

}  // namespace sheetlight

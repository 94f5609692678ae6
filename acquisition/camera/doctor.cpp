#include "acquisition/camera/doctor.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "acquisition/camera/socket_buffer.hpp"
#include "core/base/files.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight {
namespace {

using Verdict = Check::Verdict;

constexpr int kJumboBytes = 9000;
/// Many cameras' largest packet is a little smaller than a jumbo frame.
constexpr int kLargePacketBytes = 8000;
constexpr std::int64_t kEnoughUsbfsMb = 256;
/// From this CUDA on, Debian 12's own driver is too old.
constexpr int kCuda13 = 13000;

std::string first_word_of(const Path& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

bool has_nvidia_card() {
  std::error_code error;
  for (std::filesystem::directory_iterator device("/sys/bus/pci/devices", error), end;
       !error && device != end; device.increment(error)) {
    if (first_word_of(device->path() / "vendor") == "0x10de" &&
        first_word_of(device->path() / "class").starts_with("0x03"))
      return true;
  }
  return false;
}

/// Those that are up and wired, and have an IPv4 address.
std::vector<NetworkInterface> find_interfaces(int socket) {
  ifaddrs* list = nullptr;
  if (::getifaddrs(&list) != 0) return {};
  std::vector<NetworkInterface> interfaces;
  const auto number = [](const sockaddr* address) {
    return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr);
  };
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET || entry->ifa_netmask == nullptr)
      continue;
    std::error_code error;
    if ((entry->ifa_flags & IFF_UP) == 0 ||
        std::filesystem::exists(Path("/sys/class/net") / entry->ifa_name / "wireless", error))
      continue;
    ifreq request{};
    std::strncpy(request.ifr_name, entry->ifa_name, IFNAMSIZ - 1);
    if (::ioctl(socket, SIOCGIFMTU, &request) != 0) continue;
    interfaces.push_back({entry->ifa_name, request.ifr_mtu, number(entry->ifa_addr),
                          number(entry->ifa_netmask), (entry->ifa_flags & IFF_LOOPBACK) != 0});
  }
  ::freeifaddrs(list);
  return interfaces;
}

std::string shell_word(const std::string& text) {
  if (text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string cuda_version(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

Check check_interface(const NetworkInterface& interface, const CameraLink& link) {
  Check check{"MTU", Verdict::Ok,
              phrase("{} carries packets of {} bytes", interface.name, interface.mtu_bytes)};
  const std::string raise = fmt::format("sudo ip link set dev {} mtu {}", shell_word(interface.name),
                                        std::max(kJumboBytes, link.packet_bytes.value_or(0)));
  if (link.packet_bytes > interface.mtu_bytes) {
    return {check.name, Verdict::Problem,
            phrase("{}, so packets of {} would all be lost", check.finding, *link.packet_bytes), raise};
  }
  if (link.passing_bytes &&
      *link.passing_bytes + 16 <
          link.packet_bytes.value_or(std::min(interface.mtu_bytes, kLargePacketBytes) - 64)) {
    return {check.name, link.packet_bytes ? Verdict::Problem : Verdict::Note,
            phrase("{}, but only {} come through from the camera; allow jumbo frames on every switch between",
                   check.finding, *link.passing_bytes)};
  }
  if (link.passing_bytes)
    check.finding = phrase("{}, and the camera sends {}", check.finding, *link.passing_bytes);
  if (link.packet_bytes) {
    check.finding = phrase("{}, enough for {}", check.finding, *link.packet_bytes);
  } else if (interface.mtu_bytes < kLargePacketBytes) {
    return {check.name, Verdict::Note,
            phrase("{}; a camera's packet size is lowered to fit, and jumbo frames would cost less CPU",
                   check.finding),
            raise};
  }
  return check;
}

}  // namespace

std::string_view name_of(Check::Verdict verdict) {
  if (verdict == Verdict::Ok) return "ok";
  return verdict == Verdict::Note ? "note" : "problem";
}

Check check_gpu(const GpuFacts& gpu, bool has_nvidia_card) {
  const std::string name = "GPU";
  if (!gpu.name.empty())
    return {name, Verdict::Ok,
            phrase("{}, with a driver for CUDA {}", gpu.name, cuda_version(gpu.driver_version))};
  const bool needs_580 = gpu.runtime_version >= kCuda13;
  const auto with_source = [&](const std::string& finding) {
    if (!needs_580) return finding;
    return phrase(
        "{}. CUDA 13 needs driver 580 or newer and Debian 12 ships 535, so add NVIDIA's CUDA repository first, or build with CUDA 12",
        finding);
  };
  const std::string install = needs_580 ? "sudo apt install nvidia-open" : "sudo apt install nvidia-driver";
  if (!has_nvidia_card && gpu.driver_version == 0) {
    return {
        name, Verdict::Note,
        with_source(phrase(
            "no NVIDIA card or driver was found, so scans run on the CPU; with a card, install its driver")),
        install};
  }
  if (gpu.lacks_code) {
    return {name, Verdict::Problem,
            phrase("{}, so scans run on the CPU; build afresh on this computer", gpu.problem),
            "rm -r build && PATH=/usr/local/cuda/bin:$PATH scripts/build"};
  }
  if (!gpu.built_with_cuda) {
    return {
        name, Verdict::Problem,
        phrase(
            "there is an NVIDIA card, but this program was built without CUDA; install CUDA 12 or newer, and build afresh"),
        "rm -r build && PATH=/usr/local/cuda/bin:$PATH scripts/build"};
  }
  if (gpu.driver_version == 0)
    return {name, Verdict::Problem,
            with_source(phrase("the NVIDIA card has no driver, so scans run on the CPU")),
            install + " && sudo reboot"};
  if (gpu.driver_version / 1000 < gpu.runtime_version / 1000) {
    return {name, Verdict::Problem,
            with_source(phrase("the driver runs CUDA up to {}, but this program needs {}",
                               cuda_version(gpu.driver_version), cuda_version(gpu.runtime_version))),
            (needs_580 ? install : "sudo apt install --only-upgrade nvidia-driver") + " && sudo reboot"};
  }
  return {name, Verdict::Problem, phrase("the GPU cannot be used ({}), so scans run on the CPU", gpu.problem),
          "nvidia-smi || sudo modprobe nvidia_uvm"};
}

Check check_opengl(const OpenGlFacts& opengl) {
  const std::string name = "OpenGL";
  const std::string install = "sudo apt install libegl1 libegl-mesa0 libgl1-mesa-dri";
  if (opengl.version.empty())
    return {name, Verdict::Problem, phrase("no OpenGL 3.2 context could be made, and the window needs one"),
            install};
  const std::string finding = phrase("{} on {}", opengl.version, opengl.renderer);
  if (!opengl.has_display)
    return {name, Verdict::Note, phrase("{}, but there is no display for the window", finding),
            "export DISPLAY=:0"};
  const std::string renderer = to_lower(opengl.renderer);
  if (renderer.find("llvmpipe") != std::string::npos || renderer.find("softpipe") != std::string::npos) {
    return {
        name, Verdict::Note,
        phrase("{}, which draws on the CPU, so large clouds turn slowly; install the graphics card's driver",
               finding),
        "sudo apt install firmware-misc-nonfree libgl1-mesa-dri"};
  }
  return {name, Verdict::Ok, finding};
}

Check check_socket_buffer(int granted_bytes) {
  const std::string name = phrase("socket buffer");
  const std::string finding = phrase("the kernel grants {} KiB of the {} KiB asked for", granted_bytes / 1024,
                                     kWantedSocketBytes / 1024);
  if (granted_bytes >= kWantedSocketBytes) return {name, Verdict::Ok, finding};
  if (granted_bytes >= kEnoughSocketBytes) {
    return {name, Verdict::Note,
            phrase("{}, enough for a gigabit camera on a machine that is not busy", finding),
            socket_buffer_fix()};
  }
  return {name, Verdict::Problem, phrase("{}, so a GigE camera will lose packets", finding),
          socket_buffer_fix()};
}

std::vector<Check> check_mtu(const std::vector<NetworkInterface>& interfaces, const CameraLink& link) {
  in_addr camera{};
  const bool named = ::inet_pton(AF_INET, link.camera_address.c_str(), &camera) == 1;
  std::vector<Check> checks;
  for (const NetworkInterface& interface : interfaces) {
    if (named ? ((ntohl(camera.s_addr) ^ interface.address) & interface.netmask) == 0 : !interface.loopback) {
      checks.push_back(check_interface(interface, link));
    }
  }
  if (checks.empty()) {
    checks.push_back(
        {"MTU", Verdict::Note,
         named ? phrase("no interface is in the subnet of {}, so its packets pass a router",
                        link.camera_address)
               : phrase("no wired interface is up with an address, so no GigE camera can be reached")});
  }
  return checks;
}

Check check_usbfs(std::optional<std::int64_t> limit_mb) {
  const std::string name = phrase("usbfs memory");
  if (!limit_mb)
    return {name, Verdict::Note,
            phrase("the kernel has no USB support loaded, so no USB3 camera can be used"),
            "sudo modprobe usbcore usbfs_memory_mb=1000"};
  if (*limit_mb == 0) return {name, Verdict::Ok, phrase("unlimited")};
  if (*limit_mb >= kEnoughUsbfsMb) return {name, Verdict::Ok, phrase("{} MB", *limit_mb)};
  return {name, Verdict::Problem, phrase("{} MB, so a USB3 camera may lose large frames", *limit_mb),
          "echo 1000 | sudo tee /sys/module/usbcore/parameters/usbfs_memory_mb"};
}

std::vector<Check> run_checks(const GpuFacts& gpu, const CameraLink& link) {
  const int socket = ::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const int granted_bytes = enlarge_socket_buffer(socket);
  const std::vector<NetworkInterface> interfaces = find_interfaces(socket);
  ::close(socket);

  std::vector<Check> checks{check_gpu(gpu, has_nvidia_card()), check_opengl(find_opengl_facts()),
                            check_socket_buffer(granted_bytes)};
  for (Check& check : check_mtu(interfaces, link)) checks.push_back(std::move(check));
  checks.push_back(
      check_usbfs(parse_integer(first_word_of("/sys/module/usbcore/parameters/usbfs_memory_mb"))));
  return checks;
}

}  // namespace sheetlight

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Checks of the machine. They change nothing, and send nothing on any network.
namespace sheetlight {

struct Check {
  enum class Verdict {
    Ok,
    Note,     ///< It does not apply here, or all works and could be faster.
    Problem,  ///< It will lose frames or keep a part of the program from working.
  };

  std::string name;
  Verdict verdict = Verdict::Ok;
  std::string finding;
  std::string fix;  ///< A shell command, or empty.
};

std::string_view name_of(Check::Verdict verdict);

/// What only the program, which links CUDA, can find out.
struct GpuFacts {
  bool built_with_cuda = false;
  std::string name;         ///< Empty when no GPU can be used.
  std::string problem;      ///< Why not.
  int driver_version = 0;   ///< The newest CUDA that the driver runs, as 12040 for 12.4; 0 without a driver.
  int runtime_version = 0;  ///< The CUDA that the program was built with.
  bool lacks_code = false;  ///< The build holds nothing that this GPU can run.
};

struct OpenGlFacts {
  bool has_display = false;
  std::string version;  ///< Empty when no 3.2 core context could be made.
  std::string renderer;
};

struct NetworkInterface {
  std::string name;
  int mtu_bytes = 0;
  std::uint32_t address = 0;  ///< IPv4, in the host's byte order.
  std::uint32_t netmask = 0;
  bool loopback = false;
};

/// What is known of the way to a GigE camera.
struct CameraLink {
  std::string camera_address;        ///< Empty to judge every wired interface.
  std::optional<int> packet_bytes;   ///< The size that the camera is to be set to.
  std::optional<int> passing_bytes;  ///< The largest test packet that came through.
};

Check check_gpu(const GpuFacts& gpu, bool has_nvidia_card);
Check check_opengl(const OpenGlFacts& opengl);
Check check_socket_buffer(int granted_bytes);
std::vector<Check> check_mtu(const std::vector<NetworkInterface>& interfaces, const CameraLink& link);
/// Nothing for a kernel without USB; 0 is unlimited.
Check check_usbfs(std::optional<std::int64_t> limit_mb);

/// Loads EGL, which takes a moment, and makes a context as the window would.
OpenGlFacts find_opengl_facts();

/// Finds the other facts, and makes every check above.
std::vector<Check> run_checks(const GpuFacts& gpu, const CameraLink& link = {});

}  // namespace sheetlight

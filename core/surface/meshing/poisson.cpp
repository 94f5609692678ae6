#include "core/surface/meshing/poisson.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>
#include <optional>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/installation.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/surface/poisson_solver/exchange.hpp"
#include "core/surface/surface_settings.hpp"

namespace sheetlight {
namespace {

using namespace poisson_solver;

/// A file in memory, which the solver shares.
class Letter {
 public:
  Letter() : file_(::fdopen(::memfd_create("sheetlight", MFD_CLOEXEC), "w+b"), &std::fclose) {
    require(file_ != nullptr);
  }

  [[nodiscard]] int descriptor() const { return ::fileno(file_.get()); }
  void rewind() { require(std::fseek(file_.get(), 0, SEEK_SET) == 0); }
  template <class T>
  void put(const T* items, std::size_t count) {
    require(std::fwrite(items, sizeof(T), count, file_.get()) == count);
  }
  template <class T>
  bool take(T* items, std::size_t count) {
    return count > 0 && std::fread(static_cast<void*>(items), sizeof(T), count, file_.get()) == count;
  }

 private:
  static void require(bool done) {
    if (done) return;
    throw FileError(phrase("the points cannot be handed to the mesher ({}); close other programs",
                           std::generic_category().message(errno)));
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// The running solver, which is killed unless it has ended.
class Solver {
 public:
  Solver(const Letter& request, const Letter& answer) {
    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawn_file_actions_adddup2(&files, request.descriptor(), STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&files, answer.descriptor(), kAnswerDescriptor);
    ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // In a process group of its own, so that Ctrl-C arrives as a cancellation and not as its failure.
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::string program = installed_helper(kProgramName);
    const std::array<char*, 2> arguments{program.data(), nullptr};
    const int error = ::posix_spawnp(&id_, program.c_str(), &files, &attributes, arguments.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&files);
    if (error != 0) fail_to_start(std::generic_category().message(error));
  }
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver() {
    if (ended_) return;
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }

  bool ended() {
    constexpr int kLoaderFailed = 127;
    int status = 0;
    ended_ = ::waitpid(id_, &status, WNOHANG) != 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) == kLoaderFailed)
      fail_to_start(phrase("Open3D is not installed"));
    return ended_;
  }

 private:
  [[noreturn]] static void fail_to_start(std::string_view reason) {
    throw FileError(phrase("{} cannot be started ({}); reinstall Sheetlight", kProgramName, reason));
  }

  pid_t id_ = 0;
  bool ended_ = false;
};

std::optional<PointCloud> mesh_in(Letter& letter) {
  Answer answer;
  letter.rewind();
  if (!letter.take(&answer, 1)) return std::nullopt;
  PointCloud mesh;
  mesh.points_mm.resize(answer.points);
  mesh.faces.resize(answer.faces);
  if (!letter.take(mesh.points_mm.data(), answer.points) || !letter.take(mesh.faces.data(), answer.faces)) {
    return std::nullopt;
  }
  return mesh;
}

}  // namespace

PointCloud poisson_surface(PointCloud samples, float cell_mm, const Progress& progress) {
  constexpr float kLeastDepth = 5.F;       // of the octree; the solver needs 32 cells across
  constexpr float kLeastScale = 1.2F;      // of its cube to the part, so that the surface can close
  constexpr double kSamplesPerTick = 800;  // as measured on two cores
  const Eigen::AlignedBox3f box = bounds(samples);
  const float cells = box.sizes().maxCoeff() / cell_mm;
  const float depth = std::max(kLeastDepth, std::ceil(std::log2(kLeastScale * cells)));
  const Request header{samples.size(), static_cast<std::uint32_t>(depth),
                       std::min(std::exp2(depth) / cells, 2 * kLeastScale)};
  for (Eigen::Vector3f& point : samples.points_mm) point -= box.center();
  Letter request;
  request.put(&header, 1);
  request.put(samples.points_mm.data(), samples.size());
  request.put(samples.normals.data(), samples.size());
  request.rewind();

  Letter answer;
  Solver solver(request, answer);
  // Open3D tells no progress, so the bar approaches its end at the pace that is usual for this many points.
  const double usual_ticks = 1 + static_cast<double>(samples.size()) / kSamplesPerTick;
  for (int tick = 0; !solver.ended(); ++tick) {
    progress.report(phrase("Solving for the surface"), 1 - std::exp(-tick / usual_ticks));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  std::optional<PointCloud> mesh = mesh_in(answer);
  if (!mesh) {
    throw InputError(phrase("no surface could be fitted at a resolution of {:.3g} mm", cell_mm),
                     remedy("clean the cloud, or try a coarser {}", setting::kResolution));
  }
  for (Eigen::Vector3f& point : mesh->points_mm) point += box.center();
  return std::move(*mesh);
}

}  // namespace sheetlight

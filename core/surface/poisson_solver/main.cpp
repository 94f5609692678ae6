#include <csignal>
#include <cstdio>
#include <vector>

#include <open3d/geometry/PointCloud.h>
#include <open3d/geometry/TriangleMesh.h>
#include <sys/prctl.h>

#include "core/surface/poisson_solver/exchange.hpp"

namespace {

using namespace sheetlight::poisson_solver;

bool read_vectors(std::size_t count, std::vector<Eigen::Vector3d>& vectors) {
  Eigen::Vector3f vector;
  while (vectors.size() < count && std::fread(vector.data(), sizeof vector, 1, stdin) == 1) {
    vectors.emplace_back(vector.cast<double>());
  }
  return vectors.size() == count;
}

template <class Scalar, class Vectors>
void write_vectors(const Vectors& vectors, std::FILE* file) {
  for (const auto& vector : vectors) {
    std::fwrite(vector.template cast<Scalar>().eval().data(), sizeof(Scalar), 3, file);
  }
}

int solve() {
  Request request;
  open3d::geometry::PointCloud samples;
  std::FILE* file = ::fdopen(kAnswerDescriptor, "wb");
  if (file == nullptr || std::fread(&request, sizeof request, 1, stdin) != 1 ||
      !read_vectors(request.points, samples.points_) || !read_vectors(request.points, samples.normals_)) {
    return 2;
  }
  // With more than one thread the result differs from run to run.
  const auto mesh = std::get<0>(open3d::geometry::TriangleMesh::CreateFromPointCloudPoisson(
      samples, request.depth, 0, request.scale, false, 1));
  const Answer answer{mesh->vertices_.size(), mesh->triangles_.size()};
  std::fwrite(&answer, sizeof answer, 1, file);
  write_vectors<float>(mesh->vertices_, file);
  write_vectors<std::uint32_t>(mesh->triangles_, file);
  return std::fclose(file) == 0 ? 0 : 1;
}

}  // namespace

int main() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    return solve();
  } catch (const std::exception&) {
    return 1;
  }
}

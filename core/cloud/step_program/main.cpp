#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <map>
#include <vector>

#include <BRepAdaptor_Surface.hxx>
#include <BRepBndLib.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <Interface_Check.hxx>
#include <Interface_InterfaceModel.hxx>
#include <Poly_Triangulation.hxx>
#include <STEPControl_Reader.hxx>
#include <StepShape_FaceSurface.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Face.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <gp_Cylinder.hxx>
#include <gp_Sphere.hxx>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "core/base/helper_program.hpp"
#include "core/cloud/step_program/exchange.hpp"

namespace {

using namespace sheetlight::step_program;

struct Model {
  Answer answer;
  std::vector<Triple> corners;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  std::vector<RoundFace> round_faces;
  std::map<Triple, std::uint32_t> numbers;  // faces that share an edge share its points exactly

  std::uint32_t number_of(const gp_Pnt& point) {
    const auto [place, added] =
        numbers.try_emplace({point.X(), point.Y(), point.Z()}, static_cast<std::uint32_t>(corners.size()));
    if (added) corners.push_back(place->first);
    return place->second;
  }
};

Triple triple_of(const gp_XYZ& point) { return {point.X(), point.Y(), point.Z()}; }

bool add_triangles(const TopoDS_Face& face, Model& model) {
  TopLoc_Location location;
  const Handle(Poly_Triangulation) mesh = BRep_Tool::Triangulation(face, location);
  if (mesh.IsNull() || mesh->NbTriangles() == 0) return false;
  const bool flipped = (face.Orientation() == TopAbs_REVERSED) != location.Transformation().IsNegative();
  for (int i = 1; i <= mesh->NbTriangles(); ++i) {
    std::array<std::uint32_t, 3> triangle{};
    for (std::size_t k = 0; k < 3; ++k) {
      const int node = mesh->Triangle(i).Value(static_cast<int>(flipped ? 3 - k : k + 1));
      triangle[k] = model.number_of(mesh->Node(node).Transformed(location.Transformation()));
    }
    if (triangle[0] != triangle[1] && triangle[1] != triangle[2] && triangle[2] != triangle[0])
      model.triangles.push_back(triangle);
  }
  return true;
}

void add_round_face(const TopoDS_Face& face, Model& model) {
  const BRepAdaptor_Surface surface(face);
  const bool reversed = face.Orientation() == TopAbs_REVERSED;
  if (surface.GetType() == GeomAbs_Cylinder) {
    const gp_Cylinder cylinder = surface.Cylinder();
    const auto on_axis = [&](double v) {
      return triple_of(cylinder.Location().XYZ() + v * cylinder.Axis().Direction().XYZ());
    };
    model.round_faces.push_back({0, reversed == cylinder.Direct(), cylinder.Radius(),
                                 on_axis(surface.FirstVParameter()), on_axis(surface.LastVParameter())});
  } else if (surface.GetType() == GeomAbs_Sphere) {
    const gp_Sphere sphere = surface.Sphere();
    const Triple centre = triple_of(sphere.Location().XYZ());
    model.round_faces.push_back({1, reversed == sphere.Direct(), sphere.Radius(), centre, centre});
  }
}

/// Those that the file has, and of which nothing became.
std::uint32_t untransferred_faces(const STEPControl_Reader& reader) {
  const Handle(Interface_InterfaceModel) entities = reader.Model();
  const Handle(Transfer_TransientProcess) process = reader.WS()->TransferReader()->TransientProcess();
  std::uint32_t count = 0;
  for (int i = 1; i <= entities->NbEntities(); ++i) {
    if (entities->Value(i)->IsKind(STANDARD_TYPE(StepShape_FaceSurface)) &&
        TransferBRep::ShapeResult(process, entities->Value(i)).IsNull())
      ++count;
  }
  return count;
}

Status read_model(Model& model) {
  // The facets stay within 2 um of the surface, or 10 um in a metre: well inside any scan's noise.
  constexpr double kLeastSagMm = 0.002;
  constexpr double kSagInSize = 1e-5;
  constexpr double kFacetTurnRad = 0.2;
  STEPControl_Reader reader;
  if (reader.ReadStream("model", std::cin) != IFSelect_RetDone || reader.Model()->GlobalCheck()->HasFailed())
    return Status::Damaged;
  reader.TransferRoots();
  const TopoDS_Shape shape = reader.OneShape();
  model.answer.lost_faces = untransferred_faces(reader);
  if (shape.IsNull() || TopExp_Explorer(shape, TopAbs_FACE).More() == Standard_False)
    return model.answer.lost_faces > 0 ? Status::Damaged : Status::NoSurfaces;
  Bnd_Box box;
  BRepBndLib::Add(shape, box);
  if (box.IsOpen()) return Status::Damaged;
  const BRepMesh_IncrementalMesh meshing(
      shape, std::max(kLeastSagMm, kSagInSize * std::sqrt(box.SquareExtent())), false, kFacetTurnRad);
  for (TopExp_Explorer faces(shape, TopAbs_FACE); faces.More(); faces.Next()) {
    const TopoDS_Face& face = TopoDS::Face(faces.Current());
    if (add_triangles(face, model)) {
      add_round_face(face, model);
    } else {
      ++model.answer.lost_faces;
    }
  }
  return model.triangles.empty() ? Status::Damaged : Status::Read;
}

/// A damaged file can send the library round in circles, or have it take all memory.
void limit_resources() {
  constexpr rlim_t kLeastSeconds = 120;
  constexpr rlim_t kBytesPerSecond = 50'000;
  constexpr rlim_t kLeastMemoryBytes = rlim_t{4} << 30;
  constexpr rlim_t kMemoryInFileSizes = 100;
  struct stat request{};
  const rlim_t size = ::fstat(0, &request) == 0 ? static_cast<rlim_t>(request.st_size) : 0;
  const auto limit = [](auto resource, rlim_t most) {
    const rlimit limits{most, most};
    ::setrlimit(resource, &limits);
  };
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_CPU, kLeastSeconds + size / kBytesPerSecond);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  limit(RLIMIT_DATA, kLeastMemoryBytes + kMemoryInFileSizes * size);
#else
  static_cast<void>(kLeastMemoryBytes + kMemoryInFileSizes);  // a sanitizer reserves terabytes
#endif
}

template <class T>
void write_all(const std::vector<T>& items, std::FILE* file) {
  if (!items.empty()) std::fwrite(items.data(), sizeof(T), items.size(), file);
}

}  // namespace

int main() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  limit_resources();
  Model model;
  try {
    model.answer.status = read_model(model);
  } catch (...) {
    return 1;
  }
  std::FILE* file = ::fdopen(sheetlight::kHelperAnswerDescriptor, "wb");
  if (file == nullptr) return 2;
  model.answer.corners = model.corners.size();
  model.answer.triangles = model.triangles.size();
  model.answer.round_faces = model.round_faces.size();
  std::fwrite(&model.answer, sizeof model.answer, 1, file);
  write_all(model.corners, file);
  write_all(model.triangles, file);
  write_all(model.round_faces, file);
  return std::fclose(file) == 0 ? 0 : 1;
}

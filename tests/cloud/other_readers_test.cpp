#include <open3d/geometry/PointCloud.h>
#include <open3d/io/PointCloudIO.h>
#include <vtkNew.h>
#include <vtkPLYReader.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>

#include "core/cloud/cloud_file.hpp"
#include "tests/cloud/clouds.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

TEST(OtherReaders, Open3dOpensOurPlyAndPcd) {
  const PointCloud cloud = arbitrary_cloud(100, 1);
  const TemporaryFolder folder;
  for (const bool ascii : {false, true}) {
    for (const char* name : {"a.ply", "a.pcd"}) {
      SCOPED_TRACE(testing::Message() << name << (ascii ? " as text" : ""));
      write_cloud(folder / name, cloud, {ascii});
      open3d::geometry::PointCloud read;
      ASSERT_TRUE(open3d::io::ReadPointCloud(folder / name, read));
      ASSERT_EQ(read.points_.size(), cloud.size());
      for (std::size_t i = 0; i < cloud.size(); ++i) {
        ASSERT_EQ(read.points_[i].cast<float>().eval(), cloud.points_mm[i]);
        ASSERT_EQ(read.normals_.at(i).cast<float>().eval(), cloud.normals[i]);
        ASSERT_EQ(std::lround(255 * read.colors_.at(i).x()), cloud.colours[i].r);
      }
    }
  }
}

TEST(OtherReaders, VtkOpensOurPly) {
  const TemporaryFolder folder;
  for (const bool ascii : {false, true}) {
    for (const PointCloud& cloud : {arbitrary_cloud(100, 1), arbitrary_cloud(100, 2, 0x7F)}) {
      write_cloud(folder / "a.ply", cloud, {ascii});
      const vtkNew<vtkPLYReader> reader;
      reader->SetFileName((folder / "a.ply").c_str());
      reader->Update();
      vtkPolyData& read = *reader->GetOutput();
      ASSERT_EQ(read.GetNumberOfPoints(), std::ssize(cloud.points_mm));
      EXPECT_EQ(read.GetNumberOfPolys(), std::ssize(cloud.faces));
      for (int i = 0; i < read.GetNumberOfPoints(); ++i) {
        ASSERT_EQ(Eigen::Vector3d(read.GetPoint(i)).cast<float>().eval(), cloud.points_mm[i]);
        ASSERT_EQ(read.GetPointData()->GetScalars()->GetComponent(i, 2), cloud.colours[i].b);
      }
    }
  }
}

}  // namespace
}  // namespace sheetlight::test

sheetlight_tests(cloud_tests SOURCES facts_test.cpp formats_test.cpp tables_test.cpp other_scanners_test.cpp saving_test.cpp PRIVATE sheetlight_cloud sheetlight_pictures)

# A program of its own, since these libraries are slow to load.
find_package(Open3D REQUIRED)
find_package(VTK 9.1 REQUIRED COMPONENTS CommonCore CommonDataModel IOPLY)
sheetlight_tests(other_readers_tests SOURCES other_readers_test.cpp
  PRIVATE sheetlight_cloud Open3D::Open3D VTK::CommonDataModel VTK::IOPLY)

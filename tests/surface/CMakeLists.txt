sheetlight_library(sheetlight_test_shapes SOURCES shapes.cpp PUBLIC sheetlight_surface)

sheetlight_tests(surface_tests SOURCES clean_test.cpp table_test.cpp align_test.cpp mesh_test.cpp profiles_test.cpp
  commands_test.cpp
  PRIVATE sheetlight_test_shapes sheetlight_vision)

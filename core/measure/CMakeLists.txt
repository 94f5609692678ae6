sheetlight_library(sheetlight_measure HOT FOLDERS . compare drawing edges holes kinds relief PUBLIC sheetlight_fitting sheetlight_cloud sheetlight_vision PRIVATE sheetlight_surface)
target_link_libraries(sheetlight_measure PUBLIC sheetlight_profile_tools)
# The picture's Circle and the fit's must not meet in one unit.
set_source_files_properties(holes/holes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

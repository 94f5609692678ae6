find_package(Open3D REQUIRED)

sheetlight_library(sheetlight_surface HOT FOLDERS . points registration meshing PUBLIC sheetlight_cloud sheetlight_fitting sheetlight_vision)

# The only part that links Open3D. It is started for each watertight mesh.
sheetlight_program(sheetlight-poisson GLUE FOLDERS poisson_solver PRIVATE Open3D::Open3D)
set_target_properties(sheetlight-poisson PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sheetlight)
add_dependencies(sheetlight_surface sheetlight-poisson)
install(TARGETS sheetlight-poisson RUNTIME DESTINATION lib/sheetlight)

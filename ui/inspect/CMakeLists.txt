qt6_add_resources(plans ${PROJECT_SOURCE_DIR}/resources/plans/plans.qrc)
sheetlight_library(sheetlight_ui_inspect GLUE FOLDERS . tabs SOURCES ${plans}
  PUBLIC sheetlight_ui_widgets
  PRIVATE sheetlight_ui_profile sheetlight_ui_document sheetlight_ui_view sheetlight_inspect_job)

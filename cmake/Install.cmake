# What `cmake --install` lays out. Nothing in it knows the prefix, so an installed copy can be moved.
# Modules and helper programs install themselves into lib/sheetlight, where core/base/installation finds them.

include(CMakePackageConfigHelpers)

set(manual ${PROJECT_BINARY_DIR}/manual)
add_custom_command(OUTPUT ${manual}/man1/sheetlight.1.gz
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${manual}
  COMMAND sheetlight --write-manual ${manual}
  COMMAND sheetlight-gui --write-manual ${manual}
  COMMAND gzip -9nr ${manual}/man1
  DEPENDS sheetlight sheetlight-gui 
  COMMENT "Writing the man pages and the shells' completion"
  VERBATIM)

# Everything that is installed.
add_custom_target(product ALL DEPENDS ${manual}/man1/sheetlight.1.gz)
add_dependencies(product sheetlight sheetlight-gui sheetlight_public sheetlight_python)

install(TARGETS sheetlight sheetlight-gui)

install(TARGETS sheetlight_public EXPORT Sheetlight FILE_SET HEADERS INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/Sheetlight)
install(EXPORT Sheetlight NAMESPACE Sheetlight:: FILE SheetlightConfig.cmake DESTINATION ${package_files})
write_basic_package_version_file(SheetlightConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/SheetlightConfigVersion.cmake DESTINATION ${package_files})

set(data ${CMAKE_INSTALL_DATAROOTDIR})
install(DIRECTORY ${manual}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR})
install(FILES ${manual}/sheetlight.bash RENAME sheetlight DESTINATION ${data}/bash-completion/completions)
install(FILES ${manual}/sheetlight.zsh RENAME _sheetlight DESTINATION ${data}/zsh/vendor-completions)
install(FILES resources/linux/sheetlight.desktop DESTINATION ${data}/applications)
install(FILES resources/sheetlight.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
install(FILES resources/linux/70-sheetlight-usb3-vision.rules DESTINATION lib/udev/rules.d)
install(FILES resources/linux/sheetlight-line@.service DESTINATION lib/systemd/system)
install(DIRECTORY resources/plans DESTINATION ${data}/sheetlight FILES_MATCHING PATTERN *.json)
install(FILES resources/linux/copyright DESTINATION ${data}/doc/sheetlight)
install(FILES README.md CONTRIBUTING.md DESTINATION ${data}/doc/sheetlight)
install(DIRECTORY docs sdk/examples DESTINATION ${data}/doc/sheetlight)

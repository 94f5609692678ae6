# `cpack -G DEB` in the build folder.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME sheetlight)
set(CPACK_PACKAGE_CONTACT "Sheetlight maintainers <sheetlight@localhost>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "real-time laser-line 3D scanner")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Sheetlight turns pictures of a laser stripe into point clouds, on the CPU or
with CUDA. It calibrates rigs, and cleans, aligns, meshes and measures scans.
This package holds the window, the commands, the C++ library and the Python
package.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)

# dpkg-shlibdeps reads every program and module in the package. What they load while they run is named here:
# Qt's platform plugins, OpenGL's drivers, EGL for `sheetlight doctor`, and the window's font.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, libgl1-mesa-dri, libegl1, fonts-dejavu-core, hicolor-icon-theme")
# The Python module suits one version of Python.
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", python${SHEETLIGHT_PYTHON_VERSION}, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, man-db, qt6-wayland")

include(CPack)

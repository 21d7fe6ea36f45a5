# `cpack` makes an archive and a Debian package of each component: `main`, and `openvino` if it was built.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The dsekit authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
# Only the archives get a folder of their own.
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/cpack-generator.cmake)
file(WRITE ${CPACK_PROJECT_CONFIG_FILE}
     [[string(COMPARE EQUAL ${CPACK_GENERATOR} TGZ CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY)]])

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME dsekit)
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS
    "libboost-json1.81-dev | libboost-json-dev (>= 1.81), libeigen3-dev, libfmt-dev, librange-v3-dev")
set(CPACK_DEBIAN_OPENVINO_PACKAGE_DEPENDS "dsekit (= ${PROJECT_VERSION})")
include(CPack)

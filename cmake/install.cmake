include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/dsekit)

install(TARGETS dsekit_headers dsekit_dsekit EXPORT dsekit-targets FILE_SET HEADERS)
install(EXPORT dsekit-targets NAMESPACE dsekit:: DESTINATION ${package_folder})
if(DSEKIT_WITH_TLS)
    install(TARGETS dsekit_tls EXPORT dsekit-tls-targets)
    install(EXPORT dsekit-tls-targets NAMESPACE dsekit:: DESTINATION ${package_folder})
endif()

write_basic_package_version_file(dsekit-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/dsekit-config.cmake ${PROJECT_BINARY_DIR}/dsekit-config-version.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)

if(TARGET dsekit_cli)
    install(TARGETS dsekit_cli)
endif()

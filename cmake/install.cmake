include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/dsekit)

install(TARGETS dsekit_headers dsekit_dsekit EXPORT dsekit-targets FILE_SET HEADERS)
install(EXPORT dsekit-targets NAMESPACE dsekit:: DESTINATION ${package_folder})
if(DSEKIT_WITH_TLS)
    install(TARGETS dsekit_tls EXPORT dsekit-tls-targets)
    install(EXPORT dsekit-tls-targets NAMESPACE dsekit:: DESTINATION ${package_folder})
endif()
if(TARGET dsekit_openvino)
    install(TARGETS dsekit_openvino EXPORT dsekit-openvino-targets FILE_SET HEADERS)
    install(EXPORT dsekit-openvino-targets NAMESPACE dsekit:: DESTINATION ${package_folder})
endif()

write_basic_package_version_file(dsekit-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/dsekit-config.cmake ${PROJECT_BINARY_DIR}/dsekit-config-version.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)

if(TARGET dsekit_cli)
    install(TARGETS dsekit_cli)
endif()

# The command looks for its module in ../lib/dsekit. A runtime from Intel's Python package is on no search path, so
# the parts that are used go beside the module.
if(TARGET cli_openvino)
    set(module_folder ${CMAKE_INSTALL_BINDIR}/../lib/dsekit)
    cmake_path(NORMAL_PATH module_folder)
    set_target_properties(cli_openvino PROPERTIES INSTALL_RPATH $ORIGIN)
    install(TARGETS cli_openvino LIBRARY DESTINATION ${module_folder} COMPONENT openvino)
    file(GLOB wheel_licenses ${OpenVINO_DIR}/../../openvino-*.dist-info/licenses)
    if(wheel_licenses)
        file(GLOB runtime_files ${OpenVINO_DIR}/../libs/*)
        list(FILTER runtime_files INCLUDE REGEX
             "/(cache\\.json|lib(hwloc|tbb|openvino\\.|openvino_(intel|onnx|ir)_)[^/]*)$")
        install(FILES ${runtime_files} DESTINATION ${module_folder} COMPONENT openvino)
        install(DIRECTORY ${wheel_licenses}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/openvino COMPONENT openvino)
    else()
        set_target_properties(cli_openvino PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    endif()
endif()

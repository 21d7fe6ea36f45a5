# The optional OpenVINO component. A source whose path has "openvino" in it needs it, and is left out without it.

if(DSEKIT_WITH_OPENVINO)
    find_package(OpenVINO 2026 CONFIG QUIET COMPONENTS Runtime)
    if(OpenVINO_FOUND)
        # Its package imposes its string ABI on every target, though Boost.JSON has the compiler's.
        remove_definitions(-D_GLIBCXX_USE_CXX11_ABI=${OpenVINO_GLIBCXX_USE_CXX11_ABI})
        include(CheckCXXSourceCompiles)
        check_cxx_source_compiles("#include <string>
            static_assert(_GLIBCXX_USE_CXX11_ABI == ${OpenVINO_GLIBCXX_USE_CXX11_ABI} + 0, \"\");
            int main() {}" DSEKIT_OPENVINO_ABI_MATCHES)
        if(NOT DSEKIT_OPENVINO_ABI_MATCHES)
            message(FATAL_ERROR "${OpenVINO_DIR} was built for another C++ library than this compiler's. "
                                "Set OpenVINO_DIR to another, or DSEKIT_WITH_OPENVINO to OFF.")
        endif()

        find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)  # Debian's libprotozero-dev

        add_library(dsekit_openvino INTERFACE)
        add_library(dsekit::openvino ALIAS dsekit_openvino)
        set_target_properties(dsekit_openvino PROPERTIES EXPORT_NAME openvino)
        target_sources(dsekit_openvino INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${dsekit_openvino_files})
        target_include_directories(dsekit_openvino SYSTEM INTERFACE $<BUILD_INTERFACE:${PROTOZERO_INCLUDE_DIR}>)
        target_link_libraries(dsekit_openvino INTERFACE dsekit::dsekit openvino::runtime)
    else()
        message(STATUS "dsekit: no OpenVINO, so no ONNX import or measurements; see docs/installing.md")
    endif()
endif()

# Removes from a list of relative paths those that need OpenVINO, if there is none.
function(dsekit_drop_unbuildable paths)
    if(NOT TARGET dsekit::openvino)
        list(FILTER ${paths} EXCLUDE REGEX openvino)
        set(${paths} ${${paths}} PARENT_SCOPE)
    endif()
endfunction()

function(dsekit_link_for_source target path)
    if(path MATCHES openvino)
        target_link_libraries(${target} PRIVATE dsekit::openvino)
    endif()
endfunction()

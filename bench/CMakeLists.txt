find_package(benchmark CONFIG REQUIRED)

# NAME/time.cpp holds Google Benchmark timings; any other NAME/OTHER.cpp is a program with its own main().
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
foreach(source IN LISTS sources)
    string(REGEX REPLACE "(.*)/(.*)\\.cpp" "bench_\\1_\\2" program ${source})
    add_executable(${program} ${source})
    target_include_directories(${program} PRIVATE .)
    target_link_libraries(${program} PRIVATE dsekit::dsekit)
    if(source MATCHES "/time\\.cpp$")
        target_link_libraries(${program} PRIVATE benchmark::benchmark_main)
    endif()
endforeach()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(VTERM REQUIRED IMPORTED_TARGET vterm)

# What the benchmark and the fuzzer share with the tests. Neither library knows anything of cmocka.
add_library(writers STATIC support/wire_writer.c support/ncu_fixture.c support/nsys_fixture.c)
target_include_directories(writers PUBLIC .)
target_link_libraries(writers PUBLIC gpuscope_core)
add_library(harness STATIC support/process.c support/pty_session.c)
target_compile_definitions(harness PUBLIC GPUSCOPE_BINARY="$<TARGET_FILE:gpuscope>"
                                          FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                                          MANUAL="${PROJECT_BINARY_DIR}/manual")
target_link_libraries(harness PUBLIC writers PkgConfig::VTERM util)
add_dependencies(harness gpuscope gpuscope_manual)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
list(FILTER support_sources EXCLUDE REGEX "/(wire_writer|ncu_fixture|nsys_fixture|process|pty_session)\\.c$")
add_library(support STATIC ${support_sources})
target_link_libraries(support PUBLIC harness gpuscope_tui PkgConfig::CMOCKA)

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzz_targets STATIC ${fuzz_sources})
target_link_libraries(fuzz_targets PUBLIC gpuscope_tui writers)
target_compile_definitions(fuzz_targets PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
if(GPUSCOPE_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzzer fuzz/main.c)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support fuzz_targets)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()

add_executable(gpuscope_starved ../tui/main.c starve/starve.c)
target_link_libraries(gpuscope_starved PRIVATE gpuscope_tui -no-pie)
foreach(function malloc calloc realloc reallocarray posix_memalign strdup strndup vasprintf __vasprintf_chk)
  target_link_options(gpuscope_starved PRIVATE LINKER:--wrap=${function})
endforeach()
target_compile_definitions(test_memory PRIVATE STARVED_BINARY="$<TARGET_FILE:gpuscope_starved>")
add_dependencies(test_memory gpuscope_starved)

add_executable(take_picture picture/main.c picture/svg.c)
target_link_libraries(take_picture PRIVATE harness)
target_sources(test_picture PRIVATE picture/svg.c)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
add_executable(bench ${bench_sources})
target_link_libraries(bench PRIVATE harness gpuscope_tui)
# Small, and untimed: it shows that the benchmark still runs, and the benchmark checks every answer that it times.
add_test(NAME bench_runs COMMAND bench --dispatches 100000 --repeats 1)

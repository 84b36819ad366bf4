cmake_minimum_required(VERSION 3.16)
project(gpuscope VERSION 0.1.0 LANGUAGES C)

option(GPUSCOPE_STATIC "Link everything in, for a binary to copy to other machines" OFF)
option(GPUSCOPE_TESTS "Build the tests and the benchmark (needs cmocka and libvterm)" OFF)
option(GPUSCOPE_WERROR "Treat warnings as errors" OFF)
set(GPUSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 GPUSCOPE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wcast-qual -Wwrite-strings -Wvla -Wundef -Wdouble-promotion
                    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation> $<$<BOOL:${GPUSCOPE_WERROR}>:-Werror>)
if(GPUSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${GPUSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GPUSCOPE_SANITIZE})
  # The tests start thousands of programs, which start sooner without relocations and with the runtime linked in.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND GPUSCOPE_SANITIZE MATCHES address)
    add_compile_options(-fno-pie)
    add_link_options(-no-pie -static-libasan -static-libubsan)
  endif()
  # Clang objects to NULL + 0, the end of every empty list. Compilers give NULL, and the next C standard says so.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CORE_LIBRARIES REQUIRED IMPORTED_TARGET sqlite3>=3.26 libpcre2-8 inih libelf libzstd liblz4 zlib yaml-0.1)
pkg_check_modules(CURSES REQUIRED IMPORTED_TARGET ncursesw)
find_path(IBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty)
find_library(IBERTY_LIBRARY iberty)
if(NOT IBERTY_INCLUDE_DIR OR NOT IBERTY_LIBRARY)
  message(FATAL_ERROR "libiberty was not found: install libiberty-dev (Debian, Ubuntu) or binutils-devel (RHEL)")
endif()
find_path(UNISTRING_INCLUDE_DIR unistr.h)
find_library(UNISTRING_LIBRARY unistring)
if(NOT UNISTRING_INCLUDE_DIR OR NOT UNISTRING_LIBRARY)
  message(FATAL_ERROR "libunistring was not found: install libunistring-dev (Debian, Ubuntu) or libunistring-devel (RHEL)")
endif()
add_library(unistring INTERFACE IMPORTED)
target_include_directories(unistring INTERFACE ${UNISTRING_INCLUDE_DIR})
target_link_libraries(unistring INTERFACE ${UNISTRING_LIBRARY})

file(GLOB_RECURSE builtin_files CONFIGURE_DEPENDS rules/*.ini themes/*.ini)
add_custom_command(
  OUTPUT builtin_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=builtin_files.c
          -P ${PROJECT_SOURCE_DIR}/scripts/embed.cmake
  DEPENDS scripts/embed.cmake ${builtin_files}
  VERBATIM)

# Everything but the screen.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
add_library(gpuscope_core STATIC ${core_sources} builtin_files.c)
target_include_directories(gpuscope_core PUBLIC src)
target_include_directories(gpuscope_core SYSTEM PRIVATE ${IBERTY_INCLUDE_DIR})
target_link_libraries(gpuscope_core PUBLIC PkgConfig::CORE_LIBRARIES ${IBERTY_LIBRARY} unistring Threads::Threads m)

file(GLOB_RECURSE tui_sources CONFIGURE_DEPENDS tui/*.c)
list(FILTER tui_sources EXCLUDE REGEX "/tui/(main|manual/[^/]*)\\.c$")
add_library(gpuscope_tui STATIC ${tui_sources})
target_include_directories(gpuscope_tui PUBLIC tui)
target_link_libraries(gpuscope_tui PUBLIC gpuscope_core PRIVATE PkgConfig::CURSES)

add_executable(gpuscope tui/main.c)
target_link_libraries(gpuscope PRIVATE gpuscope_tui)
include(scripts/install.cmake)

if(GPUSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

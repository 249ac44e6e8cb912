cmake_minimum_required(VERSION 3.22)

file(STRINGS include/trowel.h version_line REGEX "define TROWEL_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(Trowel VERSION ${version} LANGUAGES C
        DESCRIPTION "Digs models and pictures out of console games, and puts edits back")

option(TROWEL_WERROR "Treat warnings as errors" OFF)
option(TROWEL_TESTS "Build the tests" OFF)
set(TROWEL_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
option(TROWEL_FUZZ "Build for libFuzzer, which needs clang" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# No fused multiply-add, so that the output has the same bytes on every processor.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla -Wstrict-prototypes
                    -Wmissing-prototypes -ffp-contract=off -fno-math-errno)
if(TROWEL_WERROR)
  add_compile_options(-Werror)
endif()
if(TROWEL_FUZZ)
  set(TROWEL_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(TROWEL_SANITIZE)
  add_compile_definitions(TRW_SANITIZED)
  add_compile_options(-fsanitize=${TROWEL_SANITIZE} -fno-sanitize-recover=all -g1 -Og)
  add_link_options(-fsanitize=${TROWEL_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
set(library_needs libdeflate libpng libcjson liblz4 zlib libzstd libxxhash liblzma libarchive)
pkg_check_modules(needs REQUIRED IMPORTED_TARGET ${library_needs})

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
# With its inner names, for the program and the tests. packaging/ makes the public libraries of it.
add_library(trowel_static STATIC ${library_sources})
target_include_directories(trowel_static PUBLIC include src)
target_link_libraries(trowel_static PUBLIC PkgConfig::needs Threads::Threads m)

add_subdirectory(report)
add_subdirectory(viewer)
file(GLOB program_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(trowel ${program_sources})
target_link_libraries(trowel PRIVATE trowel_viewer trowel_static)

add_subdirectory(packaging)
add_subdirectory(samples)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)
add_subdirectory(bench EXCLUDE_FROM_ALL)
if(TROWEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

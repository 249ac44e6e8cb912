# The parts of other people's libraries that Trowel uses, as one static library for a cross build.
# tools/cross gives SOURCES, the folders of Debian's source packages. The libraries' own build systems
# are passed over: they spend minutes probing the system, and build encoders and tools as well.
cmake_minimum_required(VERSION 3.22)
project(TrowelLibraries LANGUAGES C)

add_compile_options(-w -fno-strict-aliasing)
add_compile_definitions(_FILE_OFFSET_BITS=64)
add_library(libraries STATIC)
install(TARGETS libraries DESTINATION lib)
set(licenses ${PROJECT_BINARY_DIR}/licenses.txt)
file(WRITE ${licenses} "")
install(FILES ${licenses} DESTINATION .)

# Sets a variable for each package, named after it, to its folder.
foreach(folder ${SOURCES})
  cmake_path(GET folder PARENT_PATH parent)
  cmake_path(GET parent FILENAME package)
  set(${package} ${folder})
endforeach()

function(add_license title path)
  file(READ ${path} text)
  file(APPEND ${licenses} "==== ${title} ====\n\n${text}\n\n")
endfunction()

# Paths are relative to the package's folder, and those of SOURCES are patterns.
function(add_package package)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS_IN" "LICENSE;SOURCES;HEADERS;INCLUDES;DEFINES")
  foreach(kind LICENSE SOURCES HEADERS INCLUDES)
    list(TRANSFORM arg_${kind} PREPEND ${${package}}/)
  endforeach()
  cmake_path(GET ${package} FILENAME version)
  foreach(path ${arg_LICENSE})
    add_license("${package} ${version}" ${path})
  endforeach()
  install(FILES ${arg_HEADERS} DESTINATION include/${arg_HEADERS_IN})
  if(arg_SOURCES)
    file(GLOB sources ${arg_SOURCES})
    add_library(${package} OBJECT ${sources})
    target_include_directories(${package} PRIVATE ${arg_INCLUDES})
    target_compile_definitions(${package} PRIVATE ${arg_DEFINES})
    target_sources(libraries PRIVATE $<TARGET_OBJECTS:${package}>)
  endif()
endfunction()

function(in_folder result folder)
  list(TRANSFORM ARGN REPLACE ".+" "${folder}/\\0.c")
  set(${result} ${${result}} ${ARGN} PARENT_SCOPE)
endfunction()

add_package(libdeflate LICENSE COPYING HEADERS libdeflate.h INCLUDES . SOURCES lib/*.c lib/*/*.c)
add_package(lz4 LICENSE lib/LICENSE HEADERS lib/lz4.h SOURCES lib/lz4.c)
add_package(xxhash LICENSE LICENSE HEADERS xxhash.h SOURCES xxhash.c)
add_package(libstb LICENSE LICENSE HEADERS stb_dxt.h stb_image.h HEADERS_IN stb)
add_package(cjson LICENSE LICENSE HEADERS cJSON.h HEADERS_IN cjson SOURCES cJSON.c
            DEFINES CJSON_HIDE_SYMBOLS)
add_package(zlib LICENSE LICENSE HEADERS zlib.h zconf.h
            SOURCES adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c)

add_package(libzstd LICENSE LICENSE HEADERS lib/zstd.h lib/zstd_errors.h
            SOURCES lib/common/*.c lib/decompress/*.c DEFINES ZSTD_DISABLE_ASM ZSTD_TRACE=0)

file(READ ${libpng1.6}/scripts/pnglibconf.h.prebuilt png_options)
string(REGEX REPLACE "#define PNG_(SIMPLIFIED_|WRITE_|SAVE_INT_|STDIO_|CONSOLE_)[A-Z0-9a-z_]*\n" ""
       png_options "${png_options}")
file(WRITE ${PROJECT_BINARY_DIR}/pnglibconf.h "${png_options}")
install(FILES ${PROJECT_BINARY_DIR}/pnglibconf.h DESTINATION include)
add_package(libpng1.6 LICENSE LICENSE HEADERS png.h pngconf.h DEFINES PNG_INTEL_SSE
            SOURCES png.c pngerror.c pngget.c pngmem.c pngr*.c pngset.c pngtrans.c arm/*.c intel/*.c)
target_include_directories(libpng1.6 PRIVATE ${PROJECT_BINARY_DIR} ${zlib})

add_package(bzip2 LICENSE LICENSE DEFINES BZ_NO_STDIO
            SOURCES blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c)
target_sources(bzip2 PRIVATE bzip2_error.c)

# Raw streams, with the filters that 7z uses.
set(filters LZMA1 LZMA2 DELTA X86 POWERPC IA64 ARM ARMTHUMB SPARC)
list(TRANSFORM filters PREPEND HAVE_DECODER_)
in_folder(lzma_sources src/liblzma common/common common/filter_common common/filter_decoder
          lz/lz_decoder lzma/lzma_decoder lzma/lzma2_decoder delta/delta_common delta/delta_decoder
          simple/simple_coder simple/simple_decoder simple/x86 simple/powerpc simple/ia64 simple/arm
          simple/armthumb simple/sparc)
set(lzma_folders api common check lz lzma rangecoder delta simple ../common)
list(TRANSFORM lzma_folders PREPEND src/liblzma/)
add_package(xz-utils LICENSE COPYING HEADERS src/liblzma/api/lzma.h SOURCES ${lzma_sources}
            INCLUDES ${lzma_folders}
            DEFINES ${filters} HAVE_STDBOOL_H HAVE_STDINT_H HAVE_INTTYPES_H HAVE_STRING_H HAVE_LIMITS_H
                    TUKLIB_FAST_UNALIGNED_ACCESS)
install(DIRECTORY ${xz-utils}/src/liblzma/api/lzma DESTINATION include)

in_folder(archive_sources libarchive archive_acl archive_blake2s*_ref archive_check_magic
          archive_entry archive_entry_sparse archive_entry_xattr archive_ppmd7
          archive_read archive_read_support_format_7zip archive_read_support_format_rar*
          archive_string* archive_util archive_virtual)
if(WIN32)
  in_folder(archive_sources libarchive archive_random archive_windows)
endif()
add_package(libarchive LICENSE COPYING HEADERS libarchive/archive.h libarchive/archive_entry.h
            SOURCES ${archive_sources}
            DEFINES LIBARCHIVE_STATIC PLATFORM_CONFIG_H="libarchive_config.h")
target_include_directories(libarchive PRIVATE . ${zlib} ${bzip2} ${xz-utils}/src/liblzma/api)

if(NOT EMSCRIPTEN)
  add_package(civetweb LICENSE LICENSE.md HEADERS include/civetweb.h INCLUDES include
              SOURCES src/civetweb.c DEFINES NO_SSL NO_CGI NO_FILES NO_CACHING)
endif()

# For the unit tests alone, so its licence is not among those that are shipped.
add_package(cmocka HEADERS include/cmocka.h INCLUDES include SOURCES src/cmocka.c
            DEFINES HAVE_SIGNAL_H HAVE_INTTYPES_H HAVE_STRINGS_H HAVE_STRUCT_TIMESPEC
                    $<$<PLATFORM_ID:Emscripten>:_UINTPTR_T_DEFINED>)

# What the toolchain links in.
set(debian_docs /usr/share/doc)
if(EMSCRIPTEN)
  # Debian's file is mostly about Emscripten's tests.
  file(READ ${debian_docs}/emscripten/copyright text)
  string(REGEX MATCH "\nLicense: NCSA~Mozilla(\n [^\n]*)+" text "${text}")
  file(WRITE ${PROJECT_BINARY_DIR}/emscripten.txt "Copyright The Emscripten Authors${text}\n")
  add_license(Emscripten ${PROJECT_BINARY_DIR}/emscripten.txt)
  add_license(musl ${EMSCRIPTEN_ROOT_PATH}/system/lib/libc/musl/COPYRIGHT)
elseif(WIN32)
  add_license("The mingw-w64 runtime" ${debian_docs}/mingw-w64-common/copyright)
elseif(NOT APPLE)
  add_license("The GNU C Library" ${debian_docs}/libc6/copyright)
  add_license("The GNU Lesser General Public License" /usr/share/common-licenses/LGPL-2.1)
endif()

# The target trowel_needs: the libraries that Trowel's own library links to.
add_library(trowel_needs INTERFACE)

if(TROWEL_LIBRARIES)
  set(CIVETWEB_INCLUDE_DIR ${TROWEL_LIBRARIES}/include)
  set(CIVETWEB_LIBRARY trowel_needs)
  set(TROWEL_LIBRARY_LICENSES ${TROWEL_LIBRARIES}/licenses.txt)
  target_include_directories(trowel_needs SYSTEM INTERFACE ${TROWEL_LIBRARIES}/include)
  target_link_libraries(trowel_needs INTERFACE ${TROWEL_LIBRARIES}/lib/liblibraries.a)
  target_compile_definitions(trowel_needs INTERFACE CJSON_HIDE_SYMBOLS LIBARCHIVE_STATIC)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(needs REQUIRED IMPORTED_TARGET
                    libdeflate libpng libcjson liblz4 zlib libzstd libxxhash liblzma libarchive)
  target_link_libraries(trowel_needs INTERFACE PkgConfig::needs)
endif()

if(WIN32)
  target_link_libraries(trowel_needs INTERFACE ntdll ole32 shell32 ws2_32
                        winpthread) # for civetweb's clock_gettime alone
elseif(NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
  target_link_libraries(trowel_needs INTERFACE Threads::Threads m)
endif()

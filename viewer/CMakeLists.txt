file(GLOB api_sources CONFIGURE_DEPENDS api/*.c)
add_library(trowel_api STATIC ${api_sources})
target_include_directories(trowel_api PUBLIC .)
target_link_libraries(trowel_api PUBLIC trowel_report)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS page/* bundle/*)
list(APPEND page_sources ../package-lock.json)

if(EMSCRIPTEN)
  add_executable(trowel-library worker/main.c)
  target_link_libraries(trowel-library PRIVATE trowel_api)
  # Up to 2 GiB, so that a pointer is never negative in JavaScript.
  target_link_options(trowel-library PRIVATE --no-entry -sMODULARIZE -sENVIRONMENT=worker
    -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sALLOW_TABLE_GROWTH -sALLOW_MEMORY_GROWTH
    -sINITIAL_MEMORY=32MB -sMAXIMUM_MEMORY=2GB -sTOTAL_STACK=${TROWEL_STACK_MIB}MB
    -sEXPORTED_FUNCTIONS=_malloc,_free,_worker_connect,_worker_add_file,_worker_serve
    -sEXPORTED_RUNTIME_METHODS=addFunction,UTF8ToString)

  set(licenses ${PROJECT_SOURCE_DIR}/LICENSE ${TROWEL_LIBRARY_LICENSES})
  add_custom_command(OUTPUT trowel.html
                     DEPENDS ${page_sources} trowel-library ${TROWEL_SAMPLE_FILES}/demo.bin ${licenses}
                     COMMAND ${PROJECT_SOURCE_DIR}/tools/need-npm build
                     COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/bundle/standalone.js
                             $<TARGET_FILE:trowel-library> ${TROWEL_SAMPLE_FILES} ${licenses}
                     COMMENT "Bundling trowel.html" VERBATIM)
  add_custom_target(trowel-html DEPENDS trowel.html)
  return()
endif()

find_path(CIVETWEB_INCLUDE_DIR civetweb.h REQUIRED)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)

add_custom_command(OUTPUT page_files.c page-licenses.txt DEPENDS ${page_sources}
                   COMMAND ${PROJECT_SOURCE_DIR}/tools/need-npm build
                   COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/bundle/served.js
                   COMMENT "Bundling the viewer's page" VERBATIM)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/page-licenses.txt DESTINATION share/doc/trowel)

file(GLOB server_sources CONFIGURE_DEPENDS server/*.c)
add_library(trowel_viewer STATIC ${server_sources} page_files.c)
target_include_directories(trowel_viewer PRIVATE ${CIVETWEB_INCLUDE_DIR})
target_link_libraries(trowel_viewer PUBLIC trowel_api PRIVATE ${CIVETWEB_LIBRARY})

# The worker is plain C, so the linters can see it in this build.
add_library(trowel_worker OBJECT EXCLUDE_FROM_ALL worker/main.c)
target_link_libraries(trowel_worker PRIVATE trowel_api)

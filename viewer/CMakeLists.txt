find_path(CIVETWEB_INCLUDE_DIR civetweb.h REQUIRED)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page_files.c page-licenses.txt
                   DEPENDS ${page_sources} bundle.js ../package-lock.json
                   COMMAND ${PROJECT_SOURCE_DIR}/tools/need-npm build
                   COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js
                   COMMENT "Bundling the viewer's page" VERBATIM)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/page-licenses.txt DESTINATION share/doc/trowel)

file(GLOB api_sources CONFIGURE_DEPENDS api/*.c)
add_library(trowel_api STATIC ${api_sources})
target_include_directories(trowel_api PUBLIC .)
target_link_libraries(trowel_api PUBLIC trowel_report)

file(GLOB server_sources CONFIGURE_DEPENDS server/*.c)
add_library(trowel_viewer STATIC ${server_sources} page_files.c)
target_include_directories(trowel_viewer PRIVATE ${CIVETWEB_INCLUDE_DIR})
target_link_libraries(trowel_viewer PUBLIC trowel_api PRIVATE ${CIVETWEB_LIBRARY})

# Everything here is relative to the prefix, so that the tarball works wherever it is unpacked.

# The library as one object in which only the public names are global.
add_custom_command(OUTPUT trowel.o DEPENDS trowel_static
                   COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:trowel_static> -o trowel.o
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=trowel_* trowel.o
                   VERBATIM)
add_library(trowel_archive STATIC trowel.o)
add_library(trowel_shared SHARED trowel.o)
add_dependencies(trowel_shared trowel_archive) # so that only one of them makes the object
target_link_libraries(trowel_shared PRIVATE PkgConfig::needs Threads::Threads m)
target_link_options(trowel_shared PRIVATE # hides what a toolchain adds
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(trowel_archive trowel_shared PROPERTIES OUTPUT_NAME trowel LINKER_LANGUAGE C)
set_target_properties(trowel_shared PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME trowel)
install(TARGETS trowel trowel_archive RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
install(TARGETS trowel_shared EXPORT Trowel LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(FILES ../include/trowel.h DESTINATION include)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TrowelConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Trowel NAMESPACE Trowel:: FILE TrowelConfig.cmake DESTINATION lib/cmake/Trowel)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TrowelConfigVersion.cmake DESTINATION lib/cmake/Trowel)

list(JOIN needs_LDFLAGS " " private_libraries)
configure_file(trowel.pc.in trowel.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/trowel.pc DESTINATION lib/pkgconfig)

add_custom_command(OUTPUT trowel.1 DEPENDS trowel make-man-page
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-man-page $<TARGET_FILE:trowel> > trowel.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/trowel.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME trowel)
# Below /usr, Debian's zsh looks only in the second.
install(FILES completion.zsh DESTINATION share/zsh/site-functions RENAME _trowel)
install(FILES completion.zsh DESTINATION share/zsh/vendor-completions RENAME _trowel)
install(FILES ../LICENSE ../README.md DESTINATION share/doc/trowel)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/trowel)
add_custom_target(installed-files ALL DEPENDS trowel trowel_archive trowel_shared trowel.1)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME trowel)
set(CPACK_PACKAGE_CONTACT "The Trowel project")
set(CPACK_PACKAGE_FILE_NAME trowel-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)

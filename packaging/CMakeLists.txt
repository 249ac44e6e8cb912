if(TROWEL_LIBRARIES)
  include(release.cmake)
  return()
endif()

# Everything here is relative to the prefix, so that the tarball works wherever it is unpacked.
add_custom_target(installed-files ALL)
install(FILES ../LICENSE ../README.md DESTINATION share/doc/trowel)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/trowel)

# Hiding the inner names takes the GNU linker's and objcopy's ways with ELF files.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  include(library.cmake)
endif()
if(NOT TROWEL_PROGRAM)
  return()
endif()

install(TARGETS trowel RUNTIME DESTINATION bin)
add_custom_command(OUTPUT trowel.1 DEPENDS trowel make-man-page
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-man-page $<TARGET_FILE:trowel> > trowel.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/trowel.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME trowel)
# Below /usr, Debian's zsh looks only in the second.
install(FILES completion.zsh DESTINATION share/zsh/site-functions RENAME _trowel)
install(FILES completion.zsh DESTINATION share/zsh/vendor-completions RENAME _trowel)
add_custom_target(man-page DEPENDS trowel.1)
add_dependencies(installed-files man-page)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME trowel)
set(CPACK_PACKAGE_CONTACT "The Trowel project")
set(CPACK_PACKAGE_FILE_NAME trowel-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)

# The public libraries, and the files by which other builds find them.

# The library as one object in which only the public names are global.
add_custom_command(OUTPUT trowel.o DEPENDS trowel_static
                   COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:trowel_static> -o trowel.o
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=trowel_* trowel.o
                   VERBATIM)
add_library(trowel_archive STATIC trowel.o)
add_library(trowel_shared SHARED trowel.o)
add_dependencies(trowel_shared trowel_archive) # so that only one of them makes the object
target_link_libraries(trowel_shared PRIVATE trowel_needs)
target_link_options(trowel_shared PRIVATE # hides what a toolchain adds
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(trowel_archive trowel_shared PROPERTIES OUTPUT_NAME trowel LINKER_LANGUAGE C)
set_target_properties(trowel_shared PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME trowel)
install(TARGETS trowel_archive ARCHIVE DESTINATION lib)
install(TARGETS trowel_shared EXPORT Trowel LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(FILES ../include/trowel.h DESTINATION include)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TrowelConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Trowel NAMESPACE Trowel:: FILE TrowelConfig.cmake DESTINATION lib/cmake/Trowel)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TrowelConfigVersion.cmake DESTINATION lib/cmake/Trowel)

list(JOIN needs_LDFLAGS " " private_libraries)
configure_file(trowel.pc.in trowel.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/trowel.pc DESTINATION lib/pkgconfig)

add_dependencies(installed-files trowel_archive trowel_shared)

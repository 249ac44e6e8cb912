# The target `release` of a cross build: it puts the program in dist/, and an archive of it with the
# manual and the licences.
if(WIN32)
  set(platform windows)
  set(archive_extension zip)
  set(archive_options cf)
  set(archive_format --format=zip)
  add_subdirectory(windows)
else()
  string(REPLACE aarch64 arm64 platform linux-${CMAKE_SYSTEM_PROCESSOR})
  set(archive_extension tar.gz)
  set(archive_options czf)
endif()

set(name trowel-${PROJECT_VERSION}-${platform})
set(dist ${PROJECT_SOURCE_DIR}/dist)
set(program ${name}/trowel${CMAKE_EXECUTABLE_SUFFIX})
add_custom_target(release
  COMMAND rm -rf ${name}
  COMMAND mkdir -p ${name}/licenses ${dist}
  COMMAND ${CMAKE_STRIP} $<TARGET_FILE:trowel> -o ${program}
  COMMAND cp -R ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
          ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples ${name}
  COMMAND cp ${PROJECT_SOURCE_DIR}/LICENSE ${name}/licenses/trowel.txt
  COMMAND cp ${TROWEL_LIBRARY_LICENSES} ${name}/licenses/libraries.txt
  COMMAND cp ${PROJECT_BINARY_DIR}/viewer/page-licenses.txt ${name}/licenses/viewer.txt
  COMMAND ${CMAKE_COMMAND} -E tar ${archive_options} ${dist}/${name}.${archive_extension}
          ${archive_format} ${name}
  COMMENT "Making dist/${name}.${archive_extension}" VERBATIM)
if(WIN32)
  add_custom_command(TARGET release POST_BUILD COMMAND cp ${program} ${dist} VERBATIM)
endif()

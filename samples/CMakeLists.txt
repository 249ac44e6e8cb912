file(GLOB_RECURSE sample_sources CONFIGURE_DEPENDS *.c)
list(FILTER sample_sources EXCLUDE REGEX "/main\\.c$")
add_library(trowel_samples STATIC EXCLUDE_FROM_ALL ${sample_sources})
target_include_directories(trowel_samples PUBLIC .)
target_link_libraries(trowel_samples PUBLIC trowel_static)

# The files that only other tools can make, as lines for disc/forms.c.
file(GLOB made_files CONFIGURE_DEPENDS disc/made/*.chd disc/made/*.7z)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${made_files})
foreach(path ${made_files})
  get_filename_component(name ${path} NAME)
  file(READ ${path} digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${digits})
  string(APPEND made_lines "MADE(\"${name}\", ${bytes})\n")
endforeach()
file(CONFIGURE OUTPUT made_files.inc CONTENT "${made_lines}")
target_include_directories(trowel_samples PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(make-samples EXCLUDE_FROM_ALL main.c)
target_link_libraries(make-samples PRIVATE trowel_samples)

# Gives sample-files/demo.cue, the same files loose in demo/, and further variants in extra/.
set(folder ${PROJECT_BINARY_DIR}/sample-files)
add_custom_command(OUTPUT ${folder}/demo.cue DEPENDS make-samples
                   COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
                   COMMAND make-samples ${folder})
add_custom_target(samples DEPENDS ${folder}/demo.cue)

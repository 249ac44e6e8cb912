file(GLOB_RECURSE sample_sources CONFIGURE_DEPENDS *.c)
list(FILTER sample_sources EXCLUDE REGEX "/main\\.c$")
add_library(trowel_samples STATIC EXCLUDE_FROM_ALL ${sample_sources})
target_include_directories(trowel_samples PUBLIC .)
target_link_libraries(trowel_samples PUBLIC trowel_static)

add_executable(make-samples EXCLUDE_FROM_ALL main.c)
target_link_libraries(make-samples PRIVATE trowel_samples)

# Gives sample-files/demo.cue, the same files loose in demo/, and further variants in extra/.
set(folder ${PROJECT_BINARY_DIR}/sample-files)
add_custom_command(OUTPUT ${folder}/demo.cue DEPENDS make-samples
                   COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
                   COMMAND make-samples ${folder})
add_custom_target(samples DEPENDS ${folder}/demo.cue)

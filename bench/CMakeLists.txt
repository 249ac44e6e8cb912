add_compile_definitions(_GNU_SOURCE)

# Each C file is a program of its own, which bench/run.py runs.
add_custom_target(bench-programs DEPENDS trowel samples)
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench-${name} ${source})
  target_link_libraries(bench-${name} PRIVATE trowel_samples)
  add_dependencies(bench-programs bench-${name})
endforeach()

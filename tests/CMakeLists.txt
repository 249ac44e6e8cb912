add_compile_definitions(_GNU_SOURCE)

pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
add_custom_target(test-samples ALL DEPENDS samples)

# Each unit/test_*.c is a cmocka program. The other C files there serve them all.
file(GLOB support_sources CONFIGURE_DEPENDS unit/*.c)
list(FILTER support_sources EXCLUDE REGEX "/test_[^/]*$")
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC trowel_samples PkgConfig::cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

target_link_libraries(test_failing_reads PRIVATE trowel_trials)
target_link_libraries(test_sweeps PRIVATE trowel_trials)
set_tests_properties(unit/test_sweeps PROPERTIES COST 100) # the longest starts first
foreach(allocator malloc calloc realloc libdeflate_alloc_compressor libdeflate_alloc_decompressor)
  target_link_options(test_sweeps PRIVATE -Wl,--wrap=${allocator})
endforeach()

# A new format is one folder and one line. This list takes the place of the library's.
set(list ${PROJECT_SOURCE_DIR}/src/format/list.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
file(READ ${list} text)
string(REPLACE "FORMAT(scan)" "FORMAT(pic) FORMAT(scan)" text "${text}")
file(GENERATE OUTPUT list.c CONTENT "${text}")
target_sources(test_jobs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/list.c ../examples/somegame/pic.c)

# So that the compiler and the linters see them.
add_executable(hold windows/hold.c)
add_library(bzip2_error OBJECT ../packaging/libraries/bzip2_error.c)
add_executable(example ../examples/convert.c)
target_link_libraries(example PRIVATE trowel_static)

# Each test_*.py runs the program as a user does. Debian's Python has numpy and Pillow.
set(TROWEL_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with numpy and Pillow")
file(GLOB python_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
     cli/test_*.py corpus/test_*.py)
foreach(script ${python_tests})
  get_filename_component(folder ${script} DIRECTORY)
  get_filename_component(name ${script} NAME_WE)
  set(command ${TROWEL_PYTHON} -B -m unittest -v ${name})
  if(folder STREQUAL corpus AND NOT EXISTS ${PROJECT_SOURCE_DIR}/../shared/corpus)
    set(command sh -c "exit 77")
  endif()
  add_test(NAME ${folder}/${name} COMMAND ${command}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder}/${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                       "TROWEL_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()

# Only so that clang-tidy knows it. Its test builds it for the PlayStation.
add_library(show-tim OBJECT EXCLUDE_FROM_ALL emulator/show_tim.c)

# The unit tests whose subject differs between platforms, for a cross build's emulator.
add_custom_target(unit-tests)
add_library(test_support OBJECT EXCLUDE_FROM_ALL ../unit/support.c ../../samples/art.c)
target_include_directories(test_support PUBLIC ../../samples)
target_link_libraries(test_support PUBLIC trowel_static)
if(EMSCRIPTEN)
  target_compile_definitions(test_support PUBLIC _UINTPTR_T_DEFINED) # or cmocka defines it wrongly
  target_link_options(test_support PUBLIC -sSINGLE_FILE -sEXIT_RUNTIME -O1)
  set(CMAKE_EXECUTABLE_SUFFIX .cjs)
endif()

set(names test_bcn test_signature) # the vector code against its scalar twins
if(WIN32)
  list(APPEND names test_disk test_portable test_threads)
endif()
foreach(name ${names})
  add_executable(${name} EXCLUDE_FROM_ALL ../unit/${name}.c)
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(unit-tests ${name})
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

# The icon, the version and the manifest of trowel.exe.
enable_language(RC)

set(drawing ${PROJECT_SOURCE_DIR}/viewer/page/icon.svg)
foreach(size 16 24 32 48 256)
  add_custom_command(OUTPUT ${size}.png DEPENDS ${drawing}
                     COMMAND rsvg-convert -w ${size} -h ${size} ${drawing} -o ${size}.png VERBATIM)
  list(APPEND pictures ${size}.png)
endforeach()
add_custom_command(OUTPUT trowel.ico DEPENDS ${pictures}
                   COMMAND icotool -c -o trowel.ico 16.png 24.png 32.png 48.png --raw=256.png VERBATIM)

configure_file(trowel.rc.in trowel.rc @ONLY)
configure_file(trowel.manifest.in trowel.manifest @ONLY)
set(here ${CMAKE_CURRENT_BINARY_DIR})
set_property(SOURCE ${here}/trowel.rc PROPERTY OBJECT_DEPENDS ${here}/trowel.ico ${here}/trowel.manifest)
add_library(trowel_resources OBJECT ${here}/trowel.rc)
target_link_libraries(trowel PRIVATE trowel_resources)

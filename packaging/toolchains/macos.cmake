# macOS on arm64, through zig, which needs no SDK. It shows only that the source builds and links.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos)
# Otherwise zlib and libpng take it for the Mac OS of the 1990s.
set(CMAKE_C_FLAGS_INIT -fno-define-target-os-macros)
foreach(step CREATE APPEND)
  set(CMAKE_C_ARCHIVE_${step} "zig ar qc <TARGET> <OBJECTS>")
endforeach()
set(CMAKE_C_ARCHIVE_FINISH "")
# Nobody runs the result, so it is not worth optimising.
set(CMAKE_C_FLAGS_RELEASE "-O0 -g0 -fno-sanitize=undefined" CACHE STRING "")

# WebAssembly with SIMD, through Emscripten. A page opened from disk cannot have threads.
include(/usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake)
set(CMAKE_C_FLAGS_INIT -msimd128)
set(TROWEL_CACHE_MIB 32 CACHE STRING "Each of the page's workers has a cache of its own")

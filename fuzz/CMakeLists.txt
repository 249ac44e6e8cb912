add_compile_definitions(_GNU_SOURCE)

add_library(trowel_trials STATIC edits.c seeds.c trial.c)
target_include_directories(trowel_trials PUBLIC .)
target_link_libraries(trowel_trials PUBLIC trowel_samples)

add_executable(fuzz-seeds write_seeds.c)
target_link_libraries(fuzz-seeds PRIVATE trowel_trials)

# It links only with clang.
add_executable(fuzz-trowel target.c)
target_link_libraries(fuzz-trowel PRIVATE trowel_trials -fsanitize=fuzzer)

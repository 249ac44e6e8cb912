# A project of its own, which builds against an installed Trowel.
cmake_minimum_required(VERSION 3.22)
project(Example C)

find_package(Trowel 0.1 REQUIRED)
add_executable(convert convert.c)
target_link_libraries(convert PRIVATE Trowel::trowel)

# A user's project, which the tests copy out of the checkout together with a main.c.
cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(pullback ${VERSION} EXACT REQUIRED)
add_executable(program main.c)
target_link_libraries(program PRIVATE pullback::pullback)

add_executable(static_program main.c)
target_link_libraries(static_program PRIVATE pullback::pullback_static)

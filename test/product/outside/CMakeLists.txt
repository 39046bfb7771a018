# Someone else's project, which knows only the installed package.
cmake_minimum_required(VERSION 3.22)
project(outside C)
find_package(kummer 0.1 REQUIRED)
add_executable(agree agree.c)
target_link_libraries(agree PRIVATE kummer::kummer)

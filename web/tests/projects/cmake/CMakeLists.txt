cmake_minimum_required(VERSION 3.13)
project(words CXX)
add_executable(words main.cpp count.cpp)
target_link_options(words PRIVATE -fuse-ld=mold)

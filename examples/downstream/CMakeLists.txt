# A project that uses an installed Tenure:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_TENURE_IS
cmake_minimum_required(VERSION 3.25)
project(Downstream LANGUAGES C CXX)

find_package(Tenure 0.1 REQUIRED)

add_executable(fuse-and-free fuse_and_free.cpp)
target_link_libraries(fuse-and-free PRIVATE Tenure::Passes)

add_executable(count-workers count_workers.c)
target_link_libraries(count-workers PRIVATE Tenure::Runtime)

cmake_minimum_required(VERSION 3.21)
project(demo_kernels LANGUAGES CXX)
include(CTest)

set(DEMO_SUPPORTED_GPU_TARGETS gfx90a gfx942 gfx950)
set(GPU_TARGETS gfx942 CACHE STRING "The GPUs to build for")
option(BUILD_DEMO_EXAMPLES "Build the example programs" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(hip REQUIRED)
link_libraries(hip::device)
include_directories(include)
add_compile_options(-Wall -Wextra)

if(BUILD_DEMO_EXAMPLES)
    add_subdirectory(example)
endif()
if(BUILD_TESTING)
    add_subdirectory(test)
endif()

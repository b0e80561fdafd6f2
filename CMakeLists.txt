cmake_minimum_required(VERSION 3.25)
project(restep VERSION 1.1.0 DESCRIPTION "Scene runner and batch tester for 2D physics" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(CMAKE_UNITY_BUILD "Compile each folder as one file, which is several times faster" ON)
option(RESTEP_TESTS "Build the tests" OFF)
option(RESTEP_BENCH "Build the benchmarks" OFF)
option(RESTEP_FUZZ "Build the fuzzer; see the fuzz preset" OFF)
set(RESTEP_PORTABLE_BOX2D "" CACHE PATH "The prefix of a Box2D to use, and to install, in place of the system's")

if(CMAKE_CXX_FLAGS MATCHES "fast-math|-Ofast|unsafe-math")
  message(FATAL_ERROR "Fast-math changes results, so no golden would carry over. Remove it from the flags.")
endif()
# Box2D's headers hold inline maths, so a fused multiply-add in our code would change its results.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wconversion -Wno-missing-field-initializers)
# Nothing reads errno after a maths function, so a square root can be one instruction. No value changes.
add_compile_options(-fno-math-errno)
# A switch that misses a value of its enum is a bug, whatever the compiler's version.
add_compile_options(-Werror=switch)
# Clang warns of a deprecated call inside libstdc++ 12's own stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

include(src/dependencies.cmake)
add_subdirectory(src)
include(src/install.cmake)

if(RESTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RESTEP_TESTS OR RESTEP_BENCH)
  add_subdirectory(bench)
endif()
if(RESTEP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

add_library(restep_settings INTERFACE)
target_include_directories(restep_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(restep_settings SYSTEM INTERFACE ${UTF8CPP_HEADERS})
target_compile_definitions(restep_settings INTERFACE RESTEP_VERSION="${PROJECT_VERSION}" RESTEP_BOX2D_VERSION="${box2d_VERSION}")
target_link_libraries(restep_settings INTERFACE box2d::box2d fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json
                                                PkgConfig::toml ${RESTEP_SMALL_LIBRARIES})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(cli/main\\.cpp$|tap/|harness/)")

# Box2D has no snapshots of its own, so the files of engine/internals, and no others, may reach its private members.
set(engine_sources ${sources})
list(FILTER engine_sources INCLUDE REGEX "/src/engine/internals/")
list(REMOVE_ITEM sources ${engine_sources})
add_library(restep_engine OBJECT ${engine_sources})
target_link_libraries(restep_engine PUBLIC restep_settings)
target_compile_options(restep_engine PRIVATE -fno-access-control)
set_target_properties(restep_engine PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

# Objects, not an archive: the functions that stand in for Box2D's must be linked though nothing of ours calls them.
add_library(restep_core OBJECT ${sources})
target_link_libraries(restep_core PUBLIC restep_settings INTERFACE $<TARGET_OBJECTS:restep_engine>)

# A unity build takes a subfolder at a time. That is so large a file that g++ would stop inlining even one-line functions.
target_compile_options(restep_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
set_target_properties(restep_core PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  cmake_path(GET name PARENT_PATH folder)
  string(REPLACE "/" "_" folder ${folder})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
add_library(restep_main OBJECT cli/main.cpp)
target_link_libraries(restep_main PUBLIC restep_settings)
add_executable(restep)
target_link_libraries(restep PRIVATE restep_main restep_core)

# What `restep record` preloads into a program. It links no Box2D, and hides its own C++ library, so that the program
# keeps the ones that it came with.
add_library(restep_tap MODULE tap/tap.cpp)
target_include_directories(restep_tap SYSTEM PRIVATE $<TARGET_PROPERTY:box2d::box2d,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(restep_tap PRIVATE RESTEP_TAP_PRELOAD)
target_compile_options(restep_tap PRIVATE -fno-sanitize=all -ffunction-sections)
target_link_options(restep_tap PRIVATE -fno-sanitize=all -static-libstdc++ LINKER:--exclude-libs,ALL,--gc-sections)
set_target_properties(restep_tap PROPERTIES CXX_STANDARD 14 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/restep)

# What the second run of `determinism` preloads. Like the tap, it keeps clear of the program's C++ library.
add_library(restep_heap MODULE tap/heap/heap.cpp)
target_compile_options(restep_heap PRIVATE -O2 -fno-sanitize=all -fno-builtin -fno-threadsafe-statics -fvisibility=hidden)
target_link_options(restep_heap PRIVATE -fno-sanitize=all LINKER:--as-needed)
set_target_properties(restep_heap PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/restep)
add_dependencies(restep restep_tap restep_heap)

# The harness, which is preloaded too. A game on the real clock gets only the part that leaves its libraries alone.
# It is always optimised, since lookup.cpp needs a tail call.
add_library(restep_harness_settings INTERFACE)
target_include_directories(restep_harness_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(restep_harness_settings INTERFACE -O2 -fno-sanitize=all -fno-exceptions -fno-threadsafe-statics
                                                         -fvisibility=hidden -fPIC -ftls-model=initial-exec)
target_link_options(restep_harness_settings INTERFACE -fno-sanitize=all LINKER:--as-needed)
add_library(restep_harness_common OBJECT harness/api.cpp harness/clock.cpp harness/link.cpp)
target_link_libraries(restep_harness_common PUBLIC restep_harness_settings)
add_library(restep_real_clock MODULE)
add_library(restep_virtual_clock MODULE harness/entropy.cpp harness/forks.cpp harness/lookup.cpp harness/pictures.cpp harness/x11_input.cpp)
foreach(module restep_real_clock restep_virtual_clock)
  target_link_libraries(${module} PRIVATE restep_harness_common)
  set_target_properties(${module} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/restep)
  add_dependencies(restep ${module})
endforeach()

include(embed.cmake)
restep_embed(restep_core FILES report/viewer/*.html report/styles/* cli/starter/* BUNDLES report/viewer report/tables)

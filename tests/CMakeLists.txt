find_package(Catch2 REQUIRED)

set(unit_folders support base process geometry expr scene engine sim run trace program explore check shrink importers
                 measure report workflow)
list(TRANSFORM unit_folders APPEND "/*.cpp" OUTPUT_VARIABLE unit_patterns)
file(GLOB unit_sources CONFIGURE_DEPENDS ${unit_patterns})
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE restep_core Catch2::Catch2)
# The time goes to the code under test, so the tests themselves are built for a quick compile.
target_compile_options(unit_tests PRIVATE -O0)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${unit_sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(unit_tests PRIVATE RESTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
include(Catch)
catch_discover_tests(unit_tests PROPERTIES LABELS unit)

add_executable(random_scenes EXCLUDE_FROM_ALL arm/random_scenes.cpp support/play.cpp support/random_scene.cpp
                                             support/viewpoint.cpp)
target_include_directories(random_scenes PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(random_scenes PRIVATE restep_core)

add_executable(plain_rube_loader plain/rube_loader.cpp)
target_link_libraries(plain_rube_loader PRIVATE box2d::box2d nlohmann_json::nlohmann_json)

# Programs to record. They are built as a user would build them, without this project's warnings or sanitizers.
foreach(name callbacks clocks coin flaky habits machines misbehaving planted pad_game random_game room_game workshop)
  add_executable(program_${name} programs/${name}.cpp)
  target_link_libraries(program_${name} PRIVATE box2d::box2d ${CMAKE_DL_LIBS})
  target_include_directories(program_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src/tap/include)
  target_compile_options(program_${name} PRIVATE -O0 -w -fno-sanitize=all)
  target_link_options(program_${name} PRIVATE -fno-sanitize=all)
  set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD OFF
                                                   RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endforeach()

add_subdirectory(cli)

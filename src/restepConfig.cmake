# find_package(restep) gives the program as restep::restep, the tap as restep::tap, and restep_add_tests().
include("${CMAKE_CURRENT_LIST_DIR}/restepTargets.cmake")

# target_link_libraries(game PRIVATE restep::tap) lets restep record a game on Box2D 3 or a static 2.4. The tap is
# compiled with the game's own Box2D headers, and the linker sends the game's calls through it.
if(NOT TARGET restep::tap)
  get_filename_component(restep_tap_folder "${CMAKE_CURRENT_LIST_DIR}/../../restep/tap" ABSOLUTE)
  add_library(restep::tap INTERFACE IMPORTED)
  # The linker's flags count as a library, since before CMake 3.17 link options don't pass through a static library.
  set(restep_has_cxx "$<BOOL:$<CXX_COMPILER_ID>>")
  set_target_properties(restep::tap PROPERTIES
    INTERFACE_SOURCES "${restep_tap_folder}/tap.$<IF:${restep_has_cxx},cpp,c>"
    INTERFACE_INCLUDE_DIRECTORIES "${restep_tap_folder}/include"
    INTERFACE_COMPILE_FEATURES "$<IF:${restep_has_cxx},cxx_std_14,c_std_99>"
    INTERFACE_LINK_LIBRARIES "-Wl,\"@${restep_tap_folder}/link_flags\";${CMAKE_DL_LIBS};-pthread")
endif()

# restep_add_tests(<folder> [PREFIX <text>] [LABELS <label>...] [OPTIONS <argument of `restep test`>...])
#
# Makes each scene below the folder a test, named as in "scenes/joints/car". The folder may follow the word FOLDER.
function(restep_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "FOLDER;PREFIX" "LABELS;OPTIONS")
  set(folder ${given_FOLDER} ${given_UNPARSED_ARGUMENTS})
  list(LENGTH folder count)
  if(NOT count EQUAL 1)
    message(FATAL_ERROR "restep_add_tests takes one folder, and was given: ${folder}")
  endif()
  get_filename_component(folder "${folder}" ABSOLUTE)
  if(NOT DEFINED given_PREFIX)
    get_filename_component(name "${folder}" NAME)
    set(given_PREFIX "${name}/")
  endif()

  file(GLOB_RECURSE scenes CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.toml")
  list(FILTER scenes EXCLUDE REGEX "(^|/)[_.]") # Includes and hidden files, which `restep test` passes over too.
  if(NOT scenes)
    message(FATAL_ERROR "restep_add_tests found no scene in ${folder}")
  endif()
  foreach(scene IN LISTS scenes)
    string(REGEX REPLACE "\\.toml$" "" name "${given_PREFIX}${scene}")
    string(REGEX REPLACE "[ #\"()]" "_" name "${name}") # Under older policies, CTest can't read these in a name.
    add_test(NAME "${name}" COMMAND restep::restep test "${folder}/${scene}" ${given_OPTIONS}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_property(TEST "${name}" PROPERTY LABELS restep ${given_LABELS})
  endforeach()
endfunction()

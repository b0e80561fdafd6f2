# find_package(restep) gives the program as restep::restep, and restep_add_tests().
include("${CMAKE_CURRENT_LIST_DIR}/restepTargets.cmake")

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

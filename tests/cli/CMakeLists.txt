add_library(faulty_engine MODULE ../faults/faulty_engine.cpp)
target_link_libraries(faulty_engine PRIVATE box2d::box2d ${CMAKE_DL_LIBS})
target_compile_options(faulty_engine PRIVATE -fno-access-control)
set_target_properties(faulty_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Not searched for, since a build needs no Python and `./dev test` may install it later.
set(RESTEP_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that has pytest")

# Tests that need more than pytest are marked `heavy`, and get the CTest label of that name.
function(add_pytest name file marks)
  add_test(NAME ${name} COMMAND ${RESTEP_PYTHON} -B -m pytest -q -p no:cacheprovider -m ${marks} ${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT RESTEP=$<TARGET_FILE:restep> LABELS "${ARGN}")
endfunction()

file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${test_files})
foreach(file ${test_files})
  get_filename_component(name ${file} NAME_WE)
  file(READ ${file} text)
  if(NOT text MATCHES "pytestmark = pytest.mark.heavy")
    add_pytest(${name} ${file} "not heavy")
  endif()
  if(text MATCHES "pytest.mark.heavy")
    add_pytest(${name}_heavy ${file} heavy heavy)
  endif()
endforeach()

add_test(NAME gallery COMMAND restep test scenes --check default,rollback WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME viewer COMMAND npm test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(gallery viewer PROPERTIES ENVIRONMENT "RESTEP=$<TARGET_FILE:restep>;CI=1")
set_tests_properties(viewer PROPERTIES LABELS heavy)

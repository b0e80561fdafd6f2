if(RESTEP_PORTABLE_BOX2D)
  find_package(box2d REQUIRED PATHS ${RESTEP_PORTABLE_BOX2D} NO_DEFAULT_PATH)
else()
  find_package(box2d REQUIRED)
endif()
# Snapshots read Box2D 2.4's private C++ state. Box2D 3 is a new engine, in C, with other results.
find_path(BOX2D_2_HEADERS box2d/b2_world.h HINTS ${box2d_DIR}/../../../include)
if(box2d_VERSION VERSION_GREATER_EQUAL 3 OR NOT BOX2D_2_HEADERS)
  message(FATAL_ERROR "restep needs Box2D 2.4, and found ${box2d_VERSION}. Box2D 3 is a different engine: its C API "
                      "hides the state that snapshots hold, and its results match no golden made with 2.4.")
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(UTF8CPP_HEADERS utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_program(ESBUILD esbuild REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

# Each shared library adds to the start of every run, so these are linked in where the system has archives of them.
foreach(name minizip pugixml xxhash zstd z)
  find_library(${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND RESTEP_SMALL_LIBRARIES ${${name}_LIBRARY})
endforeach()

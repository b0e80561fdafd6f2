# What `cmake --install` installs, and the .deb that CPack makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/restep.1.gz ${generated}/restep.bash ${generated}/_restep ${generated}/scene.schema.json
  COMMAND restep generate man > restep.1
  COMMAND gzip -9nf restep.1
  COMMAND restep generate bash > restep.bash
  COMMAND restep generate zsh > _restep
  COMMAND restep schema > scene.schema.json
  DEPENDS restep
  WORKING_DIRECTORY ${generated}
  COMMENT "Generating the man page, the completions and the schema"
  VERBATIM)
add_custom_target(restep_generated ALL DEPENDS ${generated}/restep.1.gz)
write_basic_package_version_file(${generated}/restepConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

# The linker's flags for a tap that is compiled into a program: a --wrap for each function that it stands in front of.
set(link_flags "")
foreach(file tap.cpp box2d2/hooks.hpp box2d3/layer.h box2d3/calls.inc)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/tap/${file})
  file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/tap/${file} rows REGEX "^RESTEP_[A-Z0-9]+\\(")
  list(TRANSFORM rows REPLACE "^RESTEP_(HOOK|WRAP)\\([^,]+, " "RESTEP_ROW(")
  list(TRANSFORM rows REPLACE "^[A-Z0-9_]+\\(([A-Za-z0-9_]+),.*" "--wrap=\\1")
  list(APPEND link_flags ${rows})
endforeach()
list(FILTER link_flags INCLUDE REGEX "^--wrap=") # A semicolon splits a line.
list(REMOVE_DUPLICATES link_flags)
list(JOIN link_flags "\n" link_flags)
file(GENERATE OUTPUT ${generated}/link_flags CONTENT "${link_flags}\n")

set(share ${CMAKE_INSTALL_DATADIR})
install(FILES ${generated}/link_flags DESTINATION ${share}/restep/tap)
if(RESTEP_PORTABLE_BOX2D)
  install(IMPORTED_RUNTIME_ARTIFACTS box2d::box2d DESTINATION lib/restep)
  set_target_properties(restep PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/restep")
endif()
install(TARGETS restep EXPORT restepTargets)
install(TARGETS restep_tap restep_heap restep_real_clock restep_virtual_clock DESTINATION lib/restep)
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/tap DESTINATION ${share}/restep)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/tap/include/restep.h TYPE INCLUDE)
install(EXPORT restepTargets NAMESPACE restep:: DESTINATION ${share}/cmake/restep)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/restepConfig.cmake ${generated}/restepConfigVersion.cmake
        DESTINATION ${share}/cmake/restep)
install(FILES ${generated}/restep.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/restep.bash DESTINATION ${share}/bash-completion/completions RENAME restep)
install(FILES ${generated}/scene.schema.json DESTINATION ${share}/restep)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Debian's zsh searches vendor-completions under /usr, and site-functions under /usr/local. The prefix may still
# change at install time.
install(CODE "
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"/usr/?$\" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()")
install(FILES ${generated}/_restep DESTINATION "${share}/zsh/\${zsh_folder}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "restep maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs TOML scenes on Box2D, writes their trajectories, and tests them against\nexpectations and golden files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "xvfb, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)

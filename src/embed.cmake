# Builds text files into the program; base/io/embedded.hpp reads them. Included, this defines restep_embed(); run as a
# script, it writes the source file.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  # restep_embed(TARGET FOLDER...), once: the folders are relative to src/, and so are their files' names.
  function(restep_embed target)
    set(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    list(TRANSFORM ARGN REPLACE "^(.+)$" "${root}/\\1/*" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${root} ${patterns})
    list(TRANSFORM names PREPEND ${root}/ OUTPUT_VARIABLE files)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} "-Dnames=${names}" -Doutput=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding files"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

set(entries "")
foreach(name ${names})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${output} "#include \"base/io/embedded.hpp\"

const restep::EmbeddedFiles& restep::embedded_files() {
  static const EmbeddedFiles files{
${entries}  };
  return files;
}
")

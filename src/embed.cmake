# Builds text files into the program; base/io/embedded.hpp reads them. Included, this defines restep_embed(); run as a
# script, it writes the source file.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  # restep_embed(TARGET FILES <pattern>... BUNDLES <folder>...), once. Both are relative to src/, and so are the names
  # that the files get. A folder's main.js, with all that it imports, becomes <folder>.js.
  function(restep_embed target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "FILES;BUNDLES")
    set(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    list(TRANSFORM given_FILES PREPEND ${root}/ OUTPUT_VARIABLE patterns)
    file(GLOB names CONFIGURE_DEPENDS RELATIVE ${root} ${patterns})
    list(TRANSFORM names PREPEND ${root}/ OUTPUT_VARIABLE files)
    foreach(folder ${given_BUNDLES})
      file(GLOB modules CONFIGURE_DEPENDS ${root}/${folder}/*.js)
      set(bundle ${CMAKE_CURRENT_BINARY_DIR}/${folder}.js)
      add_custom_command(
        OUTPUT ${bundle}
        COMMAND ${ESBUILD} ${folder}/main.js --bundle --format=esm --log-level=warning --outfile=${bundle}
        DEPENDS ${modules}
        WORKING_DIRECTORY ${root}
        VERBATIM)
      list(APPEND names ${folder}.js)
      list(APPEND files ${bundle})
    endforeach()
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} "-Dnames=${names}" "-Dfiles=${files}" -Doutput=${output} -P
              ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding files"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

set(entries "")
foreach(name file IN ZIP_LISTS names files)
  file(READ ${file} bytes HEX)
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

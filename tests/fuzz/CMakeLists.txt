add_executable(restep_fuzz inputs.cpp main.cpp targets.cpp)
target_link_libraries(restep_fuzz PRIVATE restep_core)
target_link_options(restep_fuzz PRIVATE -fsanitize=fuzzer LINKER:--wrap=_exit)

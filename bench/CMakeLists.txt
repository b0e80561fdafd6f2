# Box2D alone, with none of restep's stand-ins. The tests compare its bits with ours.
add_executable(plain_box2d plain_box2d.cpp)
target_link_libraries(plain_box2d PRIVATE box2d::box2d)

if(NOT RESTEP_BENCH)
  return()
endif()

add_executable(pile_game pile_game.cpp)
target_link_libraries(pile_game PRIVATE box2d::box2d)

enable_language(C)
add_executable(bench_empty empty.c)

foreach(name outputs state)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE restep_core)
endforeach()

add_executable(plain_rube_loader plain/rube_loader.cpp)
target_link_libraries(plain_rube_loader PRIVATE box2d::box2d nlohmann_json::nlohmann_json)

add_subdirectory(cli)

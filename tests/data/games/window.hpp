// The least that a game needs of a window library. Define one of USE_SDL2, USE_SFML and USE_GLFW.
#pragma once

enum class Key { left, right, space, enter };

#if defined(USE_SDL2)
#include <SDL2/SDL.h>

class Window {
 public:
  Window() {
    SDL_Init(SDL_INIT_VIDEO);
    renderer_ = SDL_CreateRenderer(SDL_CreateWindow("cavern", 0, 0, 640, 360, 0), -1, SDL_RENDERER_PRESENTVSYNC);
    if (renderer_ == nullptr) std::exit(1);
  }
  bool poll() {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      if (event.type == SDL_QUIT) return false;
    }
    return true;
  }
  bool is_down(Key key) const {
    static const SDL_Scancode codes[] = {SDL_SCANCODE_LEFT, SDL_SCANCODE_RIGHT, SDL_SCANCODE_SPACE,
                                         SDL_SCANCODE_RETURN};
    return SDL_GetKeyboardState(nullptr)[codes[static_cast<int>(key)]] != 0;
  }
  void draw_box(int x, int y, int width, int height) {
    const SDL_Rect box{x, y, width, height};
    SDL_SetRenderDrawColor(renderer_, 255, 255, 255, 255);
    SDL_RenderFillRect(renderer_, &box);
  }
  void present() {
    SDL_RenderPresent(renderer_);
    SDL_SetRenderDrawColor(renderer_, 0, 0, 0, 255);
    SDL_RenderClear(renderer_);
  }

 private:
  SDL_Renderer* renderer_;
};

#elif defined(USE_SFML)
#include <SFML/Graphics.hpp>

class Window {
 public:
  Window() : window_(sf::VideoMode(640, 360), "cavern") { window_.setFramerateLimit(60); }
  bool poll() {
    for (sf::Event event; window_.pollEvent(event);) {
      if (event.type == sf::Event::Closed) return false;
    }
    return true;
  }
  bool is_down(Key key) const {
    using Keyboard = sf::Keyboard;
    static const Keyboard::Key codes[] = {Keyboard::Left, Keyboard::Right, Keyboard::Space, Keyboard::Enter};
    return Keyboard::isKeyPressed(codes[static_cast<int>(key)]);
  }
  void draw_box(int x, int y, int width, int height) {
    sf::RectangleShape box(sf::Vector2f(sf::Vector2i(width, height)));
    box.setPosition(sf::Vector2f(sf::Vector2i(x, y)));
    window_.draw(box);
  }
  void present() {
    window_.display();
    window_.clear();
  }

 private:
  sf::RenderWindow window_;
};

#elif defined(USE_GLFW)
#include <GLFW/glfw3.h>

class Window {
 public:
  Window() {
    if (glfwInit() == 0 || (window_ = glfwCreateWindow(640, 360, "cavern", nullptr, nullptr)) == nullptr) std::exit(1);
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(1);
    glOrtho(0, 640, 360, 0, -1, 1);
  }
  bool poll() {
    glfwPollEvents();
    return glfwWindowShouldClose(window_) == 0;
  }
  bool is_down(Key key) const {
    static const int codes[] = {GLFW_KEY_LEFT, GLFW_KEY_RIGHT, GLFW_KEY_SPACE, GLFW_KEY_ENTER};
    return glfwGetKey(window_, codes[static_cast<int>(key)]) == GLFW_PRESS;
  }
  void draw_box(int x, int y, int width, int height) { glRecti(x, y, x + width, y + height); }
  void present() {
    glfwSwapBuffers(window_);
    glClear(GL_COLOR_BUFFER_BIT);
  }

 private:
  GLFWwindow* window_ = nullptr;
};
#endif

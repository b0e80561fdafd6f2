#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/words.hpp"

namespace restep {

// Saving and loading walk the same `transfer(archive, value)`, so they can't drift apart. Numbers are stored as their
// little-endian bytes, and a string or list as a 32-bit count and then its items.
static_assert(std::endian::native == std::endian::little);

// The version of traces and snapshots that this build writes. A `transfer` asks `archive.version()` before a field that
// older files lack.
constexpr std::uint32_t format_version = 3;

// Stored as its bytes: it has no padding, and any bytes are a value of it.
template <class T>
inline constexpr bool is_plain = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

template <class Archive, class T, std::size_t Size>
void transfer(Archive& archive, std::array<T, Size>& values) {
  for (T& value : values) archive(value);
}

template <class Archive, class A, class B>
void transfer(Archive& archive, std::pair<A, B>& pair) {
  archive(pair.first, pair.second);
}

template <class Archive, class T>
void transfer(Archive& archive, std::optional<T>& value) {
  bool present = value.has_value();
  archive(present);
  if constexpr (Archive::is_reader) value = present ? std::optional<T>(T{}) : std::nullopt;
  if (value) archive(*value);
}

template <class Archive, class T>
void transfer(Archive& archive, std::vector<T>& values) {
  const std::size_t count = archive.count(values.size());
  if constexpr (Archive::is_reader) {
    // Grown item by item, so that a false count runs out of bytes before it runs out of memory.
    values.clear();
    for (std::size_t i = 0; i < count; ++i) archive(values.emplace_back());
  } else {
    for (T& value : values) archive(value);
  }
}

template <class Archive, class Key, class Value>
void transfer(Archive& archive, std::map<Key, Value>& map) {
  const std::size_t count = archive.count(map.size());
  if constexpr (Archive::is_reader) {
    map.clear();
    for (std::size_t i = 0; i < count; ++i) {
      std::pair<Key, Value> entry;
      archive(entry);
      map.insert(map.end(), std::move(entry));
    }
  } else {
    for (auto& [key, value] : map) archive(key, value);
  }
}

class Writer {
 public:
  static constexpr bool is_reader = false;
  static constexpr std::uint32_t version() { return format_version; }

  template <class... T>
  void operator()(const T&... values) {
    if constexpr ((is_plain<T> && ...)) {
      char* next = extend((sizeof(T) + ...));
      ((std::memcpy(next, &values, sizeof(T)), next += sizeof(T)), ...);
    } else {
      (put(values), ...);
    }
  }
  std::size_t count(std::size_t size) {
    put(static_cast<std::uint32_t>(size));
    return size;
  }
  void raw(const void* data, std::size_t size) { std::memcpy(extend(size), data, size); }
  void require(bool /*sound*/, const char* /*what*/) const {}
  std::string_view bytes() const { return {buffer_.data(), used_}; }
  void clear() { used_ = 0; }

 private:
  char* extend(std::size_t size) {
    if (size > buffer_.size() - used_) [[unlikely]]
      buffer_.resize(2 * (used_ + size));
    used_ += size;
    return buffer_.data() + used_ - size;
  }
  template <class T>
  void put(const T& value) {
    if constexpr (is_plain<T> || std::is_same_v<T, bool> || std::is_enum_v<T>) {
      raw(&value, sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      raw(value.data(), count(value.size()));
    } else {
      transfer(*this, const_cast<T&>(value));  // `transfer` only reads when it is given a Writer.
    }
  }

  std::string buffer_;
  std::size_t used_ = 0;
};

class Reader {
 public:
  static constexpr bool is_reader = true;

  // `path` names the source of the bytes in messages.
  explicit Reader(std::string_view bytes, std::string path = {}, std::uint32_t version = format_version)
      : rest_(bytes), path_(std::move(path)), version_(version) {}

  std::uint32_t version() const { return version_; }

  template <class... T>
  void operator()(T&... values) {
    if constexpr ((is_plain<T> && ...)) {
      const char* next = take((sizeof(T) + ...)).data();
      ((std::memcpy(static_cast<void*>(&values), next, sizeof(T)), next += sizeof(T)), ...);
    } else {
      (get(values), ...);
    }
  }
  std::size_t count(std::size_t /*size*/ = 0) {
    std::uint32_t size = 0;
    get(size);
    require(size <= rest_.size(), "a count is too large");
    return size;
  }
  std::string_view take(std::size_t size) {
    require(size <= rest_.size(), "it ends too soon");
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }
  void raw(void* data, std::size_t size) { std::memcpy(data, take(size).data(), size); }
  void require(bool sound, const char* what) const {
    if (!sound) [[unlikely]]
      refuse_file(path_, "this file is damaged: {}", what);
  }
  bool at_end() const { return rest_.empty(); }

 private:
  template <class T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = take(1)[0] != 0;
    } else if constexpr (is_plain<T> || std::is_enum_v<T>) {
      raw(&value, sizeof value);
      if constexpr (requires { spelling(value); })
        require(static_cast<std::size_t>(value) < words<T>().size(), "a code is unknown");
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = take(count());
    } else {
      transfer(*this, value);
    }
  }

  std::string_view rest_;
  std::string path_;
  std::uint32_t version_;
};

template <class T>
std::string to_bytes(const T& value) {
  Writer writer;
  writer(value);
  return std::string(writer.bytes());
}

template <class T>
T from_bytes(std::string_view bytes, const std::string& path = {}, std::uint32_t version = format_version) {
  Reader reader(bytes, path, version);
  T value{};
  reader(value);
  return value;
}

// A list with an item for each of a scene's tables. `resume --actions` adds tables, so reading keeps the list's size.
template <class Archive, class Item>
void transfer_sized(Archive& archive, std::vector<Item>& items) {
  const std::size_t size = items.size();
  archive(items);
  items.resize(size);
}

}  // namespace restep

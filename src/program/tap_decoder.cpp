#include "program/tap_decoder.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "base/io/encoding.hpp"
#include "program/tap_reading.hpp"
#include "scene/spec/program_names.hpp"

namespace restep {

using restep_tap::Message;
using restep_tap::Notice;

void TapDecoder::decode(std::string& bytes, std::deque<ProgramFrame>& frames) {
  constexpr std::size_t largest_message = std::size_t{64} << 20;
  std::string_view rest = bytes;
  for (restep_tap::MessageHeader header{}; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    require_sound(header.size <= largest_message && has_greeted_ == (header.type != Message::hello));
    if (rest.size() - sizeof header < header.size) break;
    read_message(header.type, rest.substr(sizeof header, header.size));
    rest.remove_prefix(sizeof header + header.size);
    has_said_goodbye_ = header.type == Message::goodbye;
    if (header.type != Message::states) continue;
    if (!frame_.box2d3_version) box2d2_.end_frame();
    new_bodies_.clear();
    indexed_ = 0;
    frames.push_back(std::move(frame_));
    frame_ = {.world = frames.back().world};
  }
  bytes.erase(0, bytes.size() - rest.size());
}

void TapDecoder::read_message(Message type, std::string_view payload) {
  Reader reader(payload, "the tap's stream");
  if (type == Message::hello) {
    if (take_struct<std::uint32_t>(reader) != restep_tap::stream_version)
      refuse("the program was linked with the restep::tap of another version; build it again");
    has_greeted_ = true;
  } else if (type == Message::world) {
    require_sound(frame_.changes.empty());
    frame_.world = take_struct<std::int32_t>(reader);
    box2d3_.start_world();
  } else if (type == Message::name) {
    const auto key = take_struct<ProgramKey>(reader);
    read_name(key, reader.take(payload.size() - sizeof key));
  } else if (type == Message::touch) {
    frame_.touches.push_back(take_struct<restep_tap::TouchChange>(reader));
  } else if (type == Message::states) {
    frame_.states.resize(payload.size() / sizeof(BodyState));
    if (!frame_.states.empty()) reader.raw(frame_.states.data(), frame_.states.size() * sizeof(BodyState));
  } else if (type == Message::notice) {
    read_notice(take_struct<Notice>(reader));
  } else if (type != Message::goodbye) {
    if (!box2d3_.read(type, payload)) box2d2_.read(type, payload);
    return;
  }
  require_sound(reader.at_end());
}

void TapDecoder::read_notice(const Notice& notice) {
  const auto [first, second] = notice.numbers;
  switch (notice.kind) {
    case Notice::worlds_alternate:
      refuse(
          "the program steps its worlds {0} and {1} in turn, and restep follows one at a time; choose with `world = "
          "{0}` under [program], or with `record --world {0}`",
          first, second);
    case Notice::other_version:
      refuse(
          "the program has Box2D {}.{}, and the tap reads 2.4 and 3.0 to 3.2; have it print a table, and pass --table",
          first, second);
    case Notice::other_layout:
      refuse(
          "the program's Box2D lays out its objects differently from restep's, as another release of 2.4 or a build "
          "with B2_USER_SETTINGS does; link the program with restep::tap, which uses its own headers");
    case Notice::unseen_bodies:
      refuse(
          "the program's world has {}, and the tap saw {} being made; link-time optimisation, or a library "
          "with its own copy of Box2D, hides calls from it",
          counted(static_cast<std::uint32_t>(first), "body"), second);
    case Notice::usual_heap: frame_.has_usual_heap = true; return;
  }
  require_sound(false);
}

// The second "bullet" is "bullet_1", until BodyNames hands the name on.
void TapDecoder::read_name(ProgramKey key, std::string_view text) {
  for (; indexed_ < frame_.changes.size(); ++indexed_) {
    const EntityChange& change = frame_.changes[indexed_];
    if (change.type == EntityChange::Type::created && std::holds_alternative<Body>(change.spec))
      new_bodies_[change.key] = indexed_;
  }
  if (!new_bodies_.contains(key)) return;
  EntityChange& created = frame_.changes[new_bodies_[key]];
  constexpr std::size_t longest = 200;
  std::string wanted = as_utf8(std::string(text.substr(0, longest)));
  if (wanted.empty()) return;
  wanted = usable_body_name(std::move(wanted));
  std::string name = wanted;
  while (given_names_.contains(name)) name = fmt::format("{}_{}", wanted, ++given_names_[wanted]);
  given_names_[name] = 0;
  std::get<Body>(created.spec).name = name;
  created.given_name = wanted;
}

}  // namespace restep

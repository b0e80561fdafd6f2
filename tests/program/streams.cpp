// The tap's stream, written by hand, through the decoder and into a playthrough.
#include <cmath>
#include <cstdint>
#include <deque>
#include <string>

#include "base/toml.hpp"
#include "program/box2d2/playthrough.hpp"
#include "program/tap_decoder.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"
#include "trace/stream.hpp"

namespace restep {
namespace {

using restep_tap::BodyChange;
using restep_tap::BodyValues;
using restep_tap::Message;

class TapStream {
 public:
  TapStream() { add(Message::hello, restep_tap::stream_version); }

  TapStream& add_bytes(Message type, const std::string& payload) {
    bytes += raw(restep_tap::MessageHeader{type, static_cast<std::uint32_t>(payload.size())}) + payload;
    return *this;
  }
  template <class Value>
  TapStream& add(Message type, const Value& value) {
    return add_bytes(type, raw(value));
  }
  TapStream& create(ProgramKey key, const std::string& name) {
    add(Message::body, BodyChange{.key = key, .cause = BodyChange::created, .after = at_rest});
    return add_bytes(Message::name, raw(key) + name);
  }
  TapStream& set_velocity(ProgramKey key, restep_tap::Pair from, restep_tap::Pair to) {
    BodyChange change{.key = key, .cause = BodyChange::edited, .before = at_rest, .after = at_rest};
    change.before.velocity = from;
    change.after.velocity = to;
    return add(Message::body, change);
  }
  TapStream& step(float time = 0.01F) { return add(Message::step, restep_tap::StepSettings{time, 8, 3, 1, 1, 1, 1}); }
  TapStream& end_frame() { return add_bytes(Message::states, ""); }

  std::deque<ProgramFrame> frames() {
    std::deque<ProgramFrame> decoded;
    decoder.decode(bytes, decoded);
    return decoded;
  }

  std::string bytes;
  TapDecoder decoder;

 private:
  template <class Value>
  static std::string raw(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  static constexpr BodyValues at_rest{
      .type = 2, .enabled = 1, .can_sleep = 1, .awake = 1, .gravity_scale = 1, .mass = 2};
};

TEST_CASE("The tap's stream may arrive a byte at a time") {
  TapStream stream;
  const std::string whole = stream.create(1, "a").end_frame().step().end_frame().bytes;
  std::deque<ProgramFrame> frames;
  std::string waiting;
  for (const char byte : whole) stream.decoder.decode(waiting += byte, frames);
  REQUIRE(frames.size() == 2);
  CHECK(frames[0].changes.at(0).given_name == "a");
  CHECK(frames[1].time_step == 0.01F);
}

TEST_CASE("A stream is cut off unless a goodbye follows its last frame") {
  TapStream stream;
  stream.end_frame().frames();
  CHECK(stream.decoder.is_cut_off());
  stream.add_bytes(Message::goodbye, "").frames();
  CHECK_FALSE(stream.decoder.is_cut_off());
  stream.end_frame().frames();
  CHECK(stream.decoder.is_cut_off());
}

TEST_CASE("A damaged stream is an error") {
  const auto error_after = [](const auto& write) {
    TapStream stream;
    write(stream);
    return error_of([&] { stream.frames(); });
  };
  CHECK_THAT(error_after([](TapStream& s) { s.add_bytes(static_cast<Message>(77), ""); }),
             ContainsSubstring("damaged"));
  CHECK_THAT(error_after([](TapStream& s) { s.add(Message::hello, 2); }), ContainsSubstring("damaged"));
  CHECK_THAT(error_after([](TapStream& s) { s.add(Message::joint_reset, restep_tap::JointReset{.key = 9}); }),
             ContainsSubstring("damaged"));
  CHECK_THAT(error_after([](TapStream& s) { s.create(1, "a").add(Message::world, 1); }), ContainsSubstring("damaged"));
  CHECK_THAT(error_after([](TapStream& s) { s.set_velocity(1, {}, {NAN, 0}); }), ContainsSubstring("isn't finite"));
}

TEST_CASE("No two of a program's bodies are registered under one name") {
  TapStream stream;
  stream.create(1, "a").create(2, "a").create(3, "a_1").create(4, "body_0").create(5, "why?").create(6, "").end_frame();
  const ProgramFrame frame = stream.frames().at(0);
  Strings names;
  for (const EntityChange& change : frame.changes) names.push_back(std::get<Body>(change.spec).name);
  CHECK(names == Strings{"a", "a_1", "a_1_1", "body_0_", "why_", "body_5"});
}

TEST_CASE("A change of velocity is told as the call that could have made it") {
  const auto told = [](restep_tap::Pair from, restep_tap::Pair to) {
    return describe(TapStream().set_velocity(1, from, to).end_frame().frames().at(0).call_notes.at(0).second);
  };
  CHECK(told({1, 0.123456F}, {1, 0.123456F + 2.5F}) == "impulse = [0, 5]");
  CHECK(told({1, 0.123456F}, {1, 3}) == "vy = 3");
  CHECK(told({1, 0}, {1, 3}) == "impulse = [0, 6] (or vy = 3)");
}

TEST_CASE("A playthrough merges a steady force, and holds one world at one time step") {
  TapStream stream;
  stream.create(1, "a").add(Message::gravity, restep_tap::Pair{0, -10}).end_frame();
  for (int frame = 0; frame < 10; ++frame)
    stream.add_bytes(Message::last_changes, "")
        .add(Message::force, restep_tap::SteadyForce{1, {3, 0}, 0})
        .step()
        .end_frame();
  Playthrough playthrough;
  for (const ProgramFrame& frame : stream.frames()) CHECK(playthrough.add(frame));
  CHECK(toml_value(playthrough.write("log.csv").scene["action"]) ==
        R"([{ do = "force", target = "a", value = [3, 0], from = 0, to = 9 }])");

  CHECK(playthrough.why_not_a_scene().empty());
  CHECK(playthrough.add(stream.step(0.02F).end_frame().frames().at(0)));
  CHECK_THAT(playthrough.why_not_a_scene(), ContainsSubstring("is 0.02 s at frame 11"));
  CHECK_FALSE(playthrough.add(stream.add(Message::world, 1).step().end_frame().frames().at(0)));
}

}  // namespace
}  // namespace restep

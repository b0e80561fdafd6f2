#include "explore/shorten.hpp"

#include <optional>
#include <string>
#include <utility>

#include "process/interrupts.hpp"

namespace restep {

namespace {

class Shortener {
 public:
  Shortener(Way& way, RolloutPlayer& player, const std::function<bool(Session&)>& is_there, std::int64_t most_frames)
      : way_(way), player_(player), is_there_(is_there), frames_left_(most_frames) {}

  // Rows before `first_changed` are as they were, so the run starts from a state saved there.
  bool still_arrives(InputLog& tried, std::size_t first_changed) {
    if (frames_left_ <= 0 || was_interrupted()) return false;
    const FrameNumber fork = way_.log[first_changed].frame - 1;
    if (saved_at_ > fork) {
      saved_.clear();
      saved_at_ = player_.space.first_frame;
    }
    Playhead playhead(player_.space, {.frame = saved_at_, .log = tried, .state = saved_});
    playhead.settle(way_.arrival.frame);
    if (saved_.empty()) frames_left_ -= playhead.frame() - player_.space.first_frame;
    player_.mapper.restart(playhead);
    for (; playhead.frame() < way_.arrival.frame && !playhead.has_stopped(); --frames_left_) {
      if (playhead.frame() == fork && saved_at_ != fork) {
        saved_ = playhead.save();
        saved_at_ = fork;
      }
      std::optional<Failure> failure = playhead.advance();
      if (!failure || failure->kind != FailureKind::run_broke) player_.mapper.advance(playhead);
      if (failure && !is_wanted(*failure)) return false;
      if (!failure && (way_.arrival.failure || !is_there_(playhead.session()))) continue;
      way_.arrival.frame = failure ? failure->frame : playhead.frame();
      way_.arrival.position = player_.mapper.position();
      way_.arrival.world = player_.mapper.cell().world;
      way_.arrival.digest = playhead.session().digest();
      way_.arrival.failure = std::move(failure);
      std::erase_if(tried, [&](const InputRow& row) { return row.frame > way_.arrival.frame; });
      return true;
    }
    return false;
  }

 private:
  bool is_wanted(const Failure& failure) const {
    const std::optional<Failure>& wanted = way_.arrival.failure;
    return wanted && wanted->expectation == failure.expectation && wanted->kind == failure.kind &&
           wanted->error_kind == failure.error_kind;
  }

  Way& way_;  // The best so far.
  RolloutPlayer& player_;
  const std::function<bool(Session&)>& is_there_;
  std::int64_t frames_left_;
  std::string saved_;
  FrameNumber saved_at_ = player_.space.first_frame;
};

}  // namespace

void shorten(Way& way, RolloutPlayer& player, const std::function<bool(Session&)>& is_there, std::int64_t most_frames) {
  Shortener shortener(way, player, is_there, most_frames);
  minimize_log(way.log, [&](InputLog& tried, std::size_t first) { return shortener.still_arrives(tried, first); });
}

}  // namespace restep

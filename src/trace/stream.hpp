#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "trace/frame.hpp"

namespace restep {

// The figures that the current frame may refer to.
class EntityTable {
 public:
  void advance(const Frame& frame);
  // An empty figure for no_id, or for an id that it doesn't know.
  const EntityInfo& operator[](Id id) const;
  // In rising order of id.
  std::vector<const EntityInfo*> all() const;

 private:
  std::unordered_map<Id, EntityInfo> entities_;
  std::vector<Id> leaving_;
};

// Frames are streamed, never held: from a simulation or a file, to whoever records, draws or compares them.
class FrameSource {
 public:
  virtual ~FrameSource() = default;
  virtual const RunInfo& info() const = 0;
  // Null after the last. A frame stands until the next call.
  virtual const Frame* next() = 0;
  // Once `next` has returned null: the frames that would follow if the run went on. Null if it can't go on.
  virtual const Frame* next_past_end() { return nullptr; }
  virtual const EntityTable& entities() const = 0;
  // Once `next` has returned null.
  virtual RunEnd end() const = 0;
};

class FrameSink {
 public:
  virtual ~FrameSink() = default;
  virtual void add(const Frame& frame, const EntityTable& entities) = 0;
  virtual void finish(const RunEnd& end) = 0;
};

// Sends every frame, and then the end.
void copy_frames(FrameSource& source, FrameSink& sink);

// "spawn with radius = 1, density = 2"
std::string describe(const Note& note);
// "contact_begin crate/ground"
std::string describe(const Event& event, const EntityTable& entities);

}  // namespace restep

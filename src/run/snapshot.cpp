#include "run/snapshot.hpp"

#include "base/archive.hpp"
#include "run/platform.hpp"

namespace restep {

void write_snapshot(const Session& session, const ByteSink& sink) {
  BlockWriter blocks(snapshot_format, sink);
  Writer writer;
  writer(session.scene()->sources, this_platform(), session.number());
  blocks.add(writer.bytes());
  writer.clear();
  session.save(writer);
  blocks.add_last(writer.bytes());
}

Snapshot read_snapshot(const std::string& path) {
  BlockReader blocks(snapshot_format, path);
  Snapshot snapshot{.version = blocks.version(), .path = path};
  Reader(blocks.next(), path, snapshot.version)(snapshot.sources, snapshot.platform, snapshot.frame);
  snapshot.state = blocks.last();
  return snapshot;
}

}  // namespace restep

#include "sim/snapshot.hpp"

#include "base/archive.hpp"
#include "sim/platform.hpp"

namespace restep {

void write_snapshot(const Simulation& simulation, const ByteSink& sink) {
  BlockWriter blocks(snapshot_format, sink);
  Writer writer;
  writer(simulation.scene()->sources, this_platform(), simulation.number());
  blocks.add(writer.bytes());
  writer.clear();
  simulation.save(writer);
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

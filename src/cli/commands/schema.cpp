#include "scene/describe/schema.hpp"

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace restep {

Command schema_command() {
  return {.name = "schema",
          .summary = "Print the JSON Schema of scene files, for an editor's completion",
          .example = "restep schema > scene.schema.json",
          .run = [] {
            print(to_json(scene_schema()));
            return Exit::ok;
          }};
}

}  // namespace restep

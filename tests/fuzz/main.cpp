// One libFuzzer program for every target. RESTEP_FUZZ names the target.
//
//   restep_fuzz [libFuzzer's arguments]
//   restep_fuzz --seed CORPUS FILE...     writes the inputs that the target makes from these files
#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>

#include "base/hash.hpp"
#include "base/io/output_file.hpp"
#include "targets.hpp"

namespace restep {
namespace {

const FuzzTarget* chosen = nullptr;
std::jmp_buf after_input;
bool in_input = false;

void choose_target() {
  const char* name = std::getenv("RESTEP_FUZZ");
  const auto found = std::ranges::find(fuzz_targets(), name != nullptr ? name : "", &FuzzTarget::name);
  if (found == fuzz_targets().end()) {
    std::fputs("set RESTEP_FUZZ to one of the targets that tests/fuzz/run lists\n", stderr);
    std::exit(2);
  }
  chosen = &*found;
}

void write_seeds(const std::string& corpus, const Strings& paths) {
  for (const std::string& path : paths) {
    try {
      for (const std::string& seed : chosen->seeds_from(path))
        write_file(join_path(corpus, hex(hash_text(seed))), seed);
    } catch (const Error&) {
      continue;  // An include, or a scene that is wrong on purpose.
    }
  }
}

}  // namespace
}  // namespace restep

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

// The engine ends the process when one of Box2D's asserts fails outside a step. A forged snapshot may cause that; from
// any other input it is a finding.
extern "C" [[noreturn]] void __real__exit(int code);
extern "C" void __wrap__exit(int code) {
  using namespace restep;
  if (!in_input || code != static_cast<int>(Exit::broke)) __real__exit(code);
  if (chosen->name != "snapshot") std::abort();
  std::longjmp(after_input, 1);
}

// A world in which an assert failed is leaked on purpose.
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  restep::choose_target();
  const restep::Strings given(*arguments + 1, *arguments + *count);
  if (given.size() < 2 || given[0] != "--seed") return 0;
  restep::write_seeds(given[1], {given.begin() + 2, given.end()});
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace restep;
  in_input = true;
  try {
    if (setjmp(after_input) == 0) chosen->run({data, size});
  } catch (const Error& refusal) {
    refusal.text();
  }
  in_input = false;
  return 0;
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

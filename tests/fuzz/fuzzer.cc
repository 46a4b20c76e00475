// libFuzzer's entry, for the target that $LANEWISE_FUZZ_TARGET names.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "absl/log/globals.h"
#include "tests/fuzz/targets.h"

namespace lanewise::fuzz {
namespace {

const Target& ChosenTarget() {
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  const char* name = std::getenv("LANEWISE_FUZZ_TARGET");
  const Target* target = std::ranges::find(kTargets, name == nullptr ? "" : name, &Target::name);
  if (target != std::end(kTargets)) return *target;
  std::cerr << "Set LANEWISE_FUZZ_TARGET to one of:";
  for (const Target& each : kTargets) std::cerr << " " << each.name;
  std::cerr << "\n";
  std::_Exit(2);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Target& target = ChosenTarget();
  Tally tally;
  Choices choices({reinterpret_cast<const char*>(data), size}, tally);
  target.run(choices);
  return 0;
}

}  // namespace lanewise::fuzz

// The fuzz targets. Each makes one input from its choices, and aborts if an invariant fails.
#pragma once

#include <string_view>

#include "tests/fuzz/choices.h"

namespace lanewise::fuzz {

void FuzzExpression(Choices& choices);
void FuzzInference(Choices& choices);
void FuzzNpy(Choices& choices);
void FuzzRequest(Choices& choices);
void FuzzStream(Choices& choices);

struct Target {
  std::string_view name;
  void (*run)(Choices&);
};

inline constexpr Target kTargets[] = {{"expression", FuzzExpression},
                                      {"inference", FuzzInference},
                                      {"npy", FuzzNpy},
                                      {"request", FuzzRequest},
                                      {"stream", FuzzStream}};

}  // namespace lanewise::fuzz

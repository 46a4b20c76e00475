// Runs each fuzz target on seeded random bytes, and checks that those take it far enough.
#include <cstdlib>
#include <random>
#include <string>

#include "absl/log/globals.h"
#include "gtest/gtest.h"
#include "tests/fuzz/targets.h"

namespace lanewise::fuzz {
namespace {

void ExpectToReach(void (*target)(Choices&), int runs, std::initializer_list<const char*> places) {
  if (const char* factor = std::getenv("LANEWISE_FUZZ_RUNS")) runs *= std::stoi(factor);
  // Protobuf logs each string that is not UTF-8.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  std::mt19937 random(1);
  Tally tally;
  for (std::string bytes(1024, '\0'); runs > 0; --runs) {
    for (char& byte : bytes) byte = static_cast<char>(random());
    Choices choices(bytes, tally);
    target(choices);
  }
  for (const char* place : places) EXPECT_GT(tally[place], 0) << place;
  for (const auto& [place, count] : tally) testing::Test::RecordProperty(place, count);
}

TEST(Fuzz, Expressions) {
  ExpectToReach(FuzzExpression, 5000,
                {"OK", "INVALID_ARGUMENT", "RESOURCE_EXHAUSTED", "several passes", "fault"});
}

TEST(Fuzz, InferenceRequests) {
  ExpectToReach(FuzzInference, 3000,
                {"OK", "INVALID_ARGUMENT", "NOT_FOUND", "decoding INVALID_ARGUMENT"});
}

TEST(Fuzz, NpyFiles) {
  ExpectToReach(FuzzNpy, 5000, {"intact", "damaged but read", "INVALID_ARGUMENT"});
}

TEST(Fuzz, Requests) {
  ExpectToReach(FuzzRequest, 1500,
                {"OK", "INVALID_ARGUMENT", "RESOURCE_EXHAUSTED", "malformed", "too many fields",
                 "long and valid", "typed", "shared launch"});
}

TEST(Fuzz, Streams) {
  ExpectToReach(FuzzStream, 2000,
                {"OK", "INVALID_ARGUMENT", "NOT_FOUND", "chunked input", "kept input",
                 "kept output", "windows", "closed OK", "closed ABORTED", "closed CANCELLED",
                 "closed INVALID_ARGUMENT", "lost GPU"});
}

}  // namespace
}  // namespace lanewise::fuzz

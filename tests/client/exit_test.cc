#include <openssl/crypto.h>

#include <cstdlib>

#include "gtest/gtest.h"
#include "proto/pem.h"

namespace lanewise {
namespace {

[[noreturn]] void UseOpenSslAndExit() {
  CheckCertificates("none").IgnoreError();
  OPENSSL_atexit([] { std::_Exit(1); });
  std::exit(0);  // NOLINT(concurrency-mt-unsafe)
}

// gRPC's threads may still use it.
TEST(Exit, LeavesOpenSslAsItIs) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(UseOpenSslAndExit(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace lanewise

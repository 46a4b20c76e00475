#include "client/wire/target.h"

#include "gtest/gtest.h"

namespace lanewise::client {
namespace {

TEST(Target, KnowsWhatStaysOnThisMachine) {
  for (const char* text : {"127.0.0.1:1", "127.9.8.7:1", "localhost:1", "[::1]:1", "unix:/a",
                           "dns:///localhost:1", "ipv4:127.0.0.1:1,127.0.0.2:1", "ipv6:[::1]:1"}) {
    EXPECT_TRUE(Target::Parse(text).value().is_local) << text;
  }
  for (const char* text :
       {"127.example:1", "127.0.0.1.example:1", "localhost.example:1", "localhost:1@a.example:1",
        "0.0.0.0:1", "[::]:1", "ipv4:127.0.0.1:1,192.0.2.1:1", "dns://127.0.0.1:53/localhost:1"}) {
    EXPECT_FALSE(Target::Parse(text).value().is_local) << text;
  }
}

TEST(Target, KnowsWhatMayBeSeveralServers) {
  for (const char* text : {"a.example:1", "dns:///a.example:1", "ipv4:127.0.0.1:1,127.0.0.1:2"}) {
    EXPECT_TRUE(Target::Parse(text).value().may_be_several) << text;
  }
  for (const char* text : {"192.0.2.1:1", "localhost:1", "[::1]:1", "unix:a", "ipv4:127.0.0.1:1"}) {
    EXPECT_FALSE(Target::Parse(text).value().may_be_several) << text;
  }
}

}  // namespace
}  // namespace lanewise::client

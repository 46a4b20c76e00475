lanewise_library(client
  SOURCES client.cc connection.cc
  PUBLIC lanewise::proto absl::time)

add_subdirectory(cli)

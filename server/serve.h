// The life of the server's process.
#pragma once

#include "server/devices.h"

namespace lanewise::server {

// Does what the command line says, which is mostly to serve until SIGINT or SIGTERM. Gives the exit
// code.
int Main(int argc, char** argv, OpenGpus open_gpus);

}  // namespace lanewise::server

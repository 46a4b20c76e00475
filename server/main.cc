// lanewise-server.
#include "server/serve.h"

int main(int argc, char** argv) {
  return lanewise::server::Main(argc, argv, lanewise::cuda::MakeBackends);
}

// The replies of ListOps and GetServerInfo.
#pragma once

#include "lanewise/v1/tensor_service.pb.h"
#include "server/engine.h"

namespace lanewise::server {

v1::ListOpsResponse DescribeOps();

v1::GetServerInfoResponse DescribeServer(const Engine& engine);

}  // namespace lanewise::server

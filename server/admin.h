// The plain HTTP port for operators: /metrics, /livez and /readyz.
#pragma once

#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "server/address.h"
#include "server/engine.h"

struct event_base;
struct evhttp;
struct evhttp_request;

namespace lanewise::server {

// Serves on a thread of its own until it is destroyed.
class Admin {
 public:
  static absl::StatusOr<std::unique_ptr<Admin>> Start(Address address, const Engine& engine);

  ~Admin();

  // With the port that was bound.
  const Address& address() const { return address_; }

 private:
  Admin(Address address, const Engine& engine);
  void Answer(evhttp_request* request) const;

  Address address_;
  const Engine& engine_;
  std::unique_ptr<event_base, void (*)(event_base*)> loop_;
  std::unique_ptr<evhttp, void (*)(evhttp*)> http_;
  std::thread thread_;
};

}  // namespace lanewise::server

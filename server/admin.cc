#include "server/admin.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/thread.h>
#include <netinet/in.h>

#include <cerrno>
#include <cstring>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"

namespace lanewise::server {
namespace {

event_base* NewLoop() {
  evthread_use_pthreads();
  event_set_log_callback([](int /*severity*/, const char* /*message*/) {});
  return event_base_new();
}

void Send(evhttp_request* request, int code, std::string_view body) {
  evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                    "text/plain; version=0.0.4; charset=utf-8");
  evbuffer_add(evhttp_request_get_output_buffer(request), body.data(), body.size());
  evhttp_send_reply(request, code, nullptr, nullptr);
}

}  // namespace

Admin::Admin(Address address, const Engine& engine)
    : address_(std::move(address)),
      engine_(engine),
      loop_(NewLoop(), event_base_free),
      http_(evhttp_new(loop_.get()), evhttp_free) {
  evhttp_set_allowed_methods(http_.get(), EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
  evhttp_set_max_headers_size(http_.get(), 16 << 10);
  evhttp_set_max_body_size(http_.get(), 0);
  evhttp_set_timeout(http_.get(), 30);
  evhttp_set_gencb(
      http_.get(),
      [](evhttp_request* request, void* self) { static_cast<Admin*>(self)->Answer(request); },
      this);
}

absl::StatusOr<std::unique_ptr<Admin>> Admin::Start(Address address, const Engine& engine) {
  if (address.IsUnix()) return absl::InvalidArgumentError("--admin-listen needs HOST:PORT");
  std::unique_ptr<Admin> admin(new Admin(std::move(address), engine));
  Address& bound = admin->address_;
  errno = EADDRNOTAVAIL;  // For a host that does not resolve.
  evhttp_bound_socket* socket =
      evhttp_bind_socket_with_handle(admin->http_.get(), bound.host.c_str(), bound.port);
  if (socket == nullptr) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", bound.Text(),
                                               " (--admin-listen): ", std::strerror(errno)));
  }
  // The port has the same place in the addresses of both families.
  sockaddr_in6 name = {};
  socklen_t length = sizeof(name);
  getsockname(evhttp_bound_socket_get_fd(socket), reinterpret_cast<sockaddr*>(&name), &length);
  bound.port = ntohs(name.sin6_port);
  admin->thread_ = std::thread(event_base_dispatch, admin->loop_.get());
  return admin;
}

Admin::~Admin() {
  event_base_loopexit(loop_.get(), nullptr);
  if (thread_.joinable()) thread_.join();
}

void Admin::Answer(evhttp_request* request) const {
  const char* found = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
  const std::string_view path = found == nullptr ? "" : found;
  if (path == "/metrics") return Send(request, HTTP_OK, engine_.metrics.Text(engine_));
  if (path != "/livez" && path != "/readyz") {
    return Send(request, HTTP_NOTFOUND, "there are /metrics, /livez and /readyz\n");
  }
  const bool well = path == "/livez" ? engine_.health.live() : engine_.health.ready();
  std::string body = well ? "ok\n" : path == "/livez" ? "not live\n" : "not ready\n";
  for (const std::unique_ptr<DeviceQueue>& gpu : engine_.placement.gpus()) {
    if (!gpu->health().ok()) absl::StrAppend(&body, gpu->health().message(), "\n");
  }
  Send(request, well ? HTTP_OK : HTTP_SERVUNAVAIL, body);
}

}  // namespace lanewise::server

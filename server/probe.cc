#include "server/probe.h"

#include <event2/event.h>
#include <event2/http.h>

#include <memory>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "server/address.h"

namespace lanewise::server {

absl::Status Probe(const std::string& admin_listen, const std::string& page) {
  ABSL_ASSIGN_OR_RETURN(const Address address, Address::Parse(admin_listen));
  event_set_log_callback([](int /*severity*/, const char* /*message*/) {});
  const std::unique_ptr<event_base, void (*)(event_base*)> loop(event_base_new(), event_base_free);
  // Linux takes the address of all interfaces for loopback.
  const std::unique_ptr<evhttp_connection, void (*)(evhttp_connection*)> connection(
      evhttp_connection_base_new(loop.get(), nullptr, address.host.c_str(), address.port),
      evhttp_connection_free);
  evhttp_connection_set_timeout(connection.get(), 5);
  int code = 0;
  evhttp_request* request = evhttp_request_new(
      [](evhttp_request* answered, void* result) {
        if (answered != nullptr)
          *static_cast<int*>(result) = evhttp_request_get_response_code(answered);
      },
      &code);
  evhttp_add_header(evhttp_request_get_output_headers(request), "Host", address.Text().c_str());
  evhttp_add_header(evhttp_request_get_output_headers(request), "Connection", "close");
  evhttp_make_request(connection.get(), request, EVHTTP_REQ_GET, ("/" + page).c_str());
  event_base_dispatch(loop.get());
  if (code == HTTP_OK) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      address.Text(), "/", page, code == 0 ? " does not answer" : absl::StrCat(" gives ", code)));
}

}  // namespace lanewise::server

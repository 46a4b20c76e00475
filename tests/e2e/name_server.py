"""A DNS server on loopback for one name, as that of a headless Service."""

import contextlib
import socket
import socketserver
import struct
import threading

TYPE_A = 1


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        query, sender = self.request
        end = query.index(0, 12) + 5
        (kind,) = struct.unpack_from("!H", query, end - 4)
        hosts = list(self.server.hosts) if kind == TYPE_A else []
        header = query[:2] + struct.pack("!5H", 0x8580, 1, len(hosts), 0, 0)
        # Each record points back to the question's name, and may not be cached.
        record = struct.pack("!3HIH", 0xC00C, TYPE_A, 1, 0, 4)
        answers = b"".join(record + socket.inet_aton(host) for host in hosts)
        sender.sendto(header + query[12:end] + answers, self.client_address)


@contextlib.contextmanager
def serving(hosts):
    """Gives a gRPC target without its port, which resolves to whatever `hosts` then holds."""
    with socketserver.UDPServer(("127.0.0.1", 0), Handler) as server:
        server.hosts = hosts
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"dns://127.0.0.1:{server.server_address[1]}/replicas.test."
        finally:
            server.shutdown()

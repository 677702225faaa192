"""A TCP relay on loopback, whose connections can be cut at any byte."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, to_port):
        self._listener, self._to_port, self._sockets = socket.create_server(("127.0.0.1", 0)), to_port, []
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept_connections, daemon=True).start()

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for end in sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept_connections(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay_connection, args=(self._listener.accept()[0],), daemon=True).start()

    def _relay_connection(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._to_port)) as server:
            self._sockets += [client, server]
            thread = threading.Thread(target=_copy_bytes, args=(server, client), daemon=True)
            thread.start()
            _copy_bytes(client, server)
            thread.join()


def _copy_bytes(source, sink):
    with suppress(OSError):
        while data := source.recv(1500):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)

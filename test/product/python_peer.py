"""A user of Python's ssl that knows nothing of kummer. Its arguments are those of go_peer.go."""

import socket
import ssl
import sys

role, certificate, last = sys.argv[1:]
if role == "client":
    context = ssl.create_default_context(cafile=certificate)
    with context.wrap_socket(socket.socket(), server_hostname="localhost") as connection:
        connection.connect(("127.0.0.1", int(last)))
        connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
        print(connection.makefile().read(), end="")
else:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, last)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(listener.getsockname()[1], flush=True)
        with context.wrap_socket(listener.accept()[0], server_side=True) as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\npython\n")
            connection.shutdown(socket.SHUT_WR)

"""s_server and s_client."""

from support.tls import s_server


def reversing(openssl, certificate, *options):
    """A server that sends each line back, reversed."""
    files = "-cert", certificate[0], "-key", certificate[1]
    return s_server(openssl, "-rev", "-num_tickets", 0, *files, *options)


def shake_hands(server, openssl, *options):
    """No data follows: 3.0's s_client trips over an error that it made in naming a new group."""
    text = server.connect(openssl, *options).text
    assert "New, TLSv1" in text
    return text

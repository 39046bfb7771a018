"""Certificates, made with the openssl command in its working directory."""

KINDS = {"RSA": "rsa:2048", "ECDSA": "ec -pkeyopt group:P-256"}


def new_key(name, kind):
    return f"-newkey {KINDS.get(kind, kind)} -noenc -keyout {name}.key -subj /CN={name}".split()


def make_root(openssl, name, kind):
    """Writes NAME.key and NAME.crt."""
    openssl("req", "-x509", *new_key(name, kind), "-out", f"{name}.crt")


def issue(openssl, name, kind, issuer, authority=False):
    extensions = f"basicConstraints = CA:{str(authority).lower()}\n"
    (openssl.cwd / "extensions").write_text(extensions)
    request = openssl("req", "-new", *new_key(name, kind)).stdout
    command = f"x509 -req -CA {issuer}.crt -CAkey {issuer}.key -extfile extensions -out {name}.crt"
    openssl(*command.split(), stdin=request)

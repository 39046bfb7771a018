"""Which unmodified programs the drop-in reaches, by KUMMER_TRACE: the table in docs/tls.md."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import hosts
import needs
from figures import nginx, servers
from support.build import BUILD
from support.commands import STOCK, environment, run
from support.tls import LOOPBACK, Server

pytestmark = needs.provider_built

PYTHON = "/usr/bin/python3"
TRACE = {"KUMMER_TRACE": "1", **servers.libraries()}
EXCHANGE = {("X25519", "keygen"), ("X25519", "derive")}
REQUEST = b"GET / HTTP/1.0\r\n\r\n"

each_file = pytest.mark.parametrize(
    "conf", [BUILD.dropin_conf, BUILD.tls_conf], ids=lambda c: c.stem
)


@pytest.fixture(autouse=True)
def system():
    needs.system_build()


def traced(text):
    return set(re.findall(r"kummer: (\S+) (\w+) kernel=", text))


def free_port():
    with socket.create_server((LOOPBACK, 0)) as reserved:
        return reserved.getsockname()[1]


def is_listening(port):
    return f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


@contextmanager
def serving(command, conf, port, **options):
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(
            command, env=environment(conf, TRACE), stdout=log, stderr=log, **options
        ) as process,
    ):
        server, deadline = Server(process, Path(log.name), port), time.monotonic() + 60
        try:
            while not is_listening(port):
                assert process.poll() is None and time.monotonic() < deadline, server.output
                time.sleep(0.01)
            yield server
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def website(certificate):
    """The port of a server without the provider."""
    needs.program("nginx")
    with nginx.serve(BUILD.directory, STOCK, *certificate, "X25519") as server:
        yield server.port


@contextmanager
def stunnel(conf, certificate, folder, settings=""):
    """In front of a program that answers with one word."""
    port = free_port()
    (folder / "stunnel.conf").write_text(
        f"foreground = yes\nsyslog = no\npid =\ndebug = 6\n[greeting]\naccept = {LOOPBACK}:{port}\n"
        f"cert = {certificate[0]}\nkey = {certificate[1]}\n{settings}\n"
        "exec = /bin/sed\nexecArgs = sed s/GET/hello/;q\n"
    )
    with serving([needs.program("stunnel4"), folder / "stunnel.conf"], conf, port) as server:
        yield server


@each_file
def test_nginx(conf, certificate, stock, capfd, monkeypatch):
    needs.program("nginx")
    with monkeypatch.context() as only_nginx:
        only_nginx.setenv("KUMMER_TRACE", "1")
        with nginx.serve(BUILD.directory, conf, *certificate, "auto") as server:
            stock("s_client", "-quiet", "-connect", f"{LOOPBACK}:{server.port}", stdin=REQUEST)
    assert traced(capfd.readouterr().err) >= EXCHANGE


def test_nginx_under_kummer_run(certificate, stock, tmp_path):
    """As an operator starts it: with a master and a worker, on a host with a policy."""
    port, host = free_port(), hosts.named(tmp_path, "fedora")
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    (tmp_path / "nginx.conf").write_text(
        "pid nginx.pid; events {} http { access_log off;"
        + "".join(f"{kind}_temp_path temp;" for kind in kinds)
        + f"server {{ listen {LOOPBACK}:{port} ssl; ssl_protocols TLSv1.3; return 200 $ssl_cipher;"
        f"ssl_certificate {certificate[0]}; ssl_certificate_key {certificate[1]}; }} }}"
    )
    command = needs.COMMAND, "run", "--", needs.program("nginx"), "-g", "daemon off;"
    with serving([*command, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"], host, port) as it:
        assert "TLS_AES_256_GCM_SHA384" in it.connect(stock, "-quiet", stdin=REQUEST).text
        assert traced(it.output) >= EXCHANGE
        forbidden = "-tls1_3", "-ciphersuites", "TLS_CHACHA20_POLY1305_SHA256"
        assert it.connect(stock, *forbidden, check=False).status != 0


@each_file
def test_haproxy(conf, certificate, stock, tmp_path):
    port, pem = free_port(), tmp_path / "both.pem"
    pem.write_bytes(b"".join(file.read_bytes() for file in certificate))
    (tmp_path / "haproxy.cfg").write_text(
        f"frontend web\n mode http\n timeout client 60s\n bind {LOOPBACK}:{port} ssl crt {pem}\n"
        " http-request return status 200 content-type text/plain string hello\n"
    )
    command = needs.program("haproxy"), "-db", "-f", tmp_path / "haproxy.cfg"
    with serving(command, conf, port) as server:
        assert "hello" in server.connect(stock, "-quiet", stdin=REQUEST, check=False).text
        assert traced(server.output) >= EXCHANGE


@pytest.mark.parametrize(
    "conf", [needs.RECIPES / "stunnel.cnf", BUILD.dropin_conf], ids=lambda c: c.stem
)
def test_stunnel_needs_its_own_recipe(conf, certificate, stock, tmp_path):
    with stunnel(conf, certificate, tmp_path) as server:
        assert "hello" in server.connect(stock, "-quiet", stdin=REQUEST).text
        assert (traced(server.output) >= EXCHANGE) == (conf.stem == "stunnel")


def test_stunnel_logs_a_new_group_and_keeps_its_connections(certificate, openssl, tmp_path):
    with stunnel(BUILD.tls_conf, certificate, tmp_path, "curves = KL2519") as server:
        for _ in range(20):
            answer = server.connect(openssl, "-quiet", "-groups", "KL2519", stdin=REQUEST)
            assert "hello" in answer.text
        assert "temporary key: KL2519" in server.output and "unknown nid" not in server.output


@each_file
def test_curl(conf, certificate, website):
    command = needs.program("curl"), "-q", "-sS", "--noproxy", "*", "--cacert", certificate[0]
    result = run(*command, f"https://{LOOPBACK}:{website}/", conf=conf, env=TRACE)
    assert result.text == "X25519\n" and traced(result.stderr) >= EXCHANGE


@each_file
def test_pythons_ssl(conf, certificate, website):
    client = needs.program(PYTHON), Path(__file__).parent / "python_peer.py", "client"
    result = run(*client, certificate[0], website, conf=conf, env=TRACE)
    assert result.text.endswith("X25519\n") and traced(result.stderr) >= EXCHANGE


@each_file
def test_debians_cryptography(conf):
    script = """if True:
        from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
        a, b = X25519PrivateKey.generate(), X25519PrivateKey.generate()
        assert a.exchange(b.public_key()) == b.exchange(a.public_key())
    """
    if run(needs.program(PYTHON), "-Ic", "import cryptography", check=False).status:
        pytest.skip("python3-cryptography is not installed")
    assert traced(run(PYTHON, "-Ic", script, conf=conf, env=TRACE).stderr) >= EXCHANGE


@each_file
def test_node(conf, certificate, website):
    """Debian's Node uses the system's libcrypto, and Node's own builds hold a copy of theirs."""
    node = needs.program("node")
    release = run(node, "-p", "process.versions.openssl").text
    if int(release.split(".")[0]) != BUILD.openssl_version[0]:
        pytest.skip(f"this Node has OpenSSL {release.strip()}")
    script = """
        const [, ca, port] = process.argv, options = {ca: require("fs").readFileSync(ca)};
        require("https").get(`https://127.0.0.1:${port}/`, options, r => r.pipe(process.stdout));
    """
    result = run(node, "-e", script, certificate[0], website, conf=conf, env=TRACE)
    assert result.text == "X25519\n" and traced(result.stderr) >= EXCHANGE


def test_a_program_that_is_not_reached_shows_no_trace(certificate, website):
    command = needs.program("curl"), "-q", "-sS", "--noproxy", "*", "--cacert", certificate[0]
    result = run(*command, f"https://{LOOPBACK}:{website}/", conf=BUILD.conf, env=TRACE)
    assert result.text == "X25519\n" and not traced(result.stderr)


@pytest.mark.full
def test_ruby():
    script = """
        a, b = 2.times.map { OpenSSL::PKey.generate_key(ARGV[0]) }
        puts a.oid, a.derive(b) == b.derive(a)
    """
    for name, conf in ("X25519", BUILD.dropin_conf), ("KL2519", BUILD.conf):
        result = run(needs.program("ruby"), "-ropenssl", "-e", script, name, conf=conf, env=TRACE)
        assert result.text.split() == [name, "true"] and (name, "derive") in traced(result.stderr)


@pytest.fixture
def unprivileged(certificate):
    """A folder with the drop-in and a certificate, where programs run, but not as root."""
    with tempfile.TemporaryDirectory() as name:
        folder, options = Path(name), {"cwd": name}
        for file in BUILD.module, *certificate:
            shutil.copy(file, folder)
        text = BUILD.dropin_conf.read_text().replace(str(BUILD.directory), name)
        (folder / "dropin.cnf").write_text(text)
        if os.geteuid() == 0:
            options["user"] = "nobody"
            for path in folder, *folder.iterdir():
                shutil.chown(path, "nobody")

        def call(*command):
            try:
                env = environment(folder / "dropin.cnf", TRACE)
                return subprocess.run(command, env=env, capture_output=True, text=True, **options)
            except PermissionError:
                pytest.skip(f"only root may run {command[0]}")

        yield folder, options, call


@pytest.mark.full
def test_openssh_has_x25519_of_its_own(unprivileged):
    folder, _, call = unprivileged
    assert (
        call(needs.program("ssh-keygen"), "-t", "ed25519", "-N", "", "-f", "host").returncode == 0
    )
    settings = [
        f"ProxyCommand={needs.program('sshd')} -i -e -f /dev/null -h {folder}/host",
        "KexAlgorithms=curve25519-sha256",
        "PreferredAuthentications=none",
        "StrictHostKeyChecking=no",
        f"UserKnownHostsFile={folder}/known",
    ]
    command = needs.program("ssh"), "-v", "-F", "none", *(f"-o{line}" for line in settings), "piped"
    log = call("env", "SHELL=/bin/sh", *command).stderr
    assert "SSH2_MSG_NEWKEYS received" in log and not traced(log), log


@pytest.mark.full
def test_postgresql_15_takes_only_p256(unprivileged, stock):
    folder, options, call = unprivileged
    postgres = Path(needs.program("postgres"))
    assert call(postgres.parent / "initdb", "--no-sync", "-D", "data").returncode == 0
    port = free_port()
    command = [postgres, "-D", "data", "-h", LOOPBACK, "-p", str(port), "-k", "", "--ssl=on"]
    command += [f"--ssl_cert_file={folder}/localhost.crt", f"--ssl_key_file={folder}/localhost.key"]
    with serving(command, folder / "dropin.cnf", port, **options) as server:
        server.wait_for("ready to accept")
        assert "prime256v1" in server.connect(stock, "-starttls", "postgres").text
        assert "kummer.so" in Path(f"/proc/{server.process.pid}/maps").read_text()
        assert not traced(server.output)

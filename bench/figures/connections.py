"""What a full handshake and one small request cost nginx, with curl on loopback."""

from __future__ import annotations

import grp
import os
import pwd
import time
from contextlib import ExitStack
from dataclasses import dataclass

from . import nginx
from .comparison import DROPIN, STOCK, Setting, Times, execute, paired, require_served

ROUND = 20  # connections
RSA, ECDSA, ED25519 = "rsa:2048", "ec -pkeyopt ec_paramgen_curve:P-256", "ed25519"


@dataclass(frozen=True)
class Site:
    key: str  # as `openssl req -newkey` takes it
    served: tuple[str, ...]  # what the provider's trace must show
    groups: tuple[str, str] = "auto", "auto"  # without kummer and with it
    conf: str = DROPIN
    mutual: bool = False

    def _issue(self, setting: Setting) -> None:
        request = f"req -x509 -newkey {self.key} -noenc"
        authority = "-subj /CN=ca -addext basicConstraints=CA:true -keyout ca.key -out ca.crt"
        site = "-subj /CN=site -addext subjectAltName=IP:127.0.0.1 -CA ca.crt -CAkey ca.key"
        for rest in authority, f"{site} -keyout site.key -out site.crt":
            execute(setting, STOCK, "openssl", *request.split(), *rest.split())

    def _cost(self, setting: Setting, server: nginx.Nginx, group: str) -> float:
        """nginx's own CPU time, so the client's speed plays no part."""
        options = "-q -fsS --fail-early --noproxy * --no-sessionid --cacert ca.crt"
        options += f" --curves {group}" * (group != "auto")
        options += " --cert site.crt --key site.key" * self.mutual
        before = server.cpu_seconds
        conf = setting.confs / "kummer-tls.cnf"
        execute(setting, conf, "curl", *options.split(), f"{server.url}[1-{ROUND}]")
        return (server.cpu_seconds - before) / ROUND

    def __call__(self, setting: Setting) -> Times:
        self._issue(setting)
        folder, confs = setting.folder, (STOCK, setting.confs / self.conf)
        logs = folder / "stock.log", folder / "ours.log"
        clients = f'ssl_verify_client on; ssl_client_certificate "{folder / "ca.crt"}";'
        # conda-forge's nginx would look for a group that Debian lacks.
        account = f"{pwd.getpwuid(os.getuid()).pw_name} {grp.getgrgid(os.getgid()).gr_name}"
        turns: list[tuple[float, float]] = []
        with ExitStack() as stack:
            stock, ours = (
                stack.enter_context(
                    nginx.serve(
                        setting.build,
                        conf,
                        folder / "site.crt",
                        folder / "site.key",
                        group,
                        f"master_process off; user {account};",
                        http=clients * self.mutual,
                        program=setting.program("nginx"),
                        trace=stack.enter_context(log.open("w")),
                    )
                )
                for conf, group, log in zip(confs, self.groups, logs, strict=True)
            )
            deadline = time.monotonic() + setting.seconds
            while not turns or time.monotonic() < deadline:
                without = self._cost(setting, stock, self.groups[0])
                turns.append((without, self._cost(setting, ours, self.groups[1])))
        for conf, log in zip(confs, logs, strict=True):
            require_served("nginx", conf, log.read_text(), *self.served)
        return {"connections": paired(turns)}

"""Hosts on one Linux machine, joined by a bridge with no route outside. It needs root, iproute2 and util-linux.

The caller must be in a network namespace of its own, so that the bridge ends with it.
"""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

import psutil

GATEWAY = "10.77.0.1"  # the caller's own address on the bridge
# Given the host's name, the text of /etc/hosts, and what it may read of the machine's /tmp. Its own /tmp is put
# together in /dev/shm. It ends with its input, and the kernel then ends every process on it.
_BOOT = """
set -eu
hostname "$1"
mount -t tmpfs tmp /dev/shm
printf %s "$2" >/dev/shm/hosts
mount --bind /dev/shm/hosts /etc/hosts
shift 2
for folder; do mkdir -p "/dev/shm${folder#/tmp}"; mount --bind -o ro "$folder" "/dev/shm${folder#/tmp}"; done
mount --move /dev/shm /tmp
mount -t tmpfs shm /dev/shm
mount -o remount,bind,ro /
mkdir /tmp/home
echo '{}' >/tmp/home/ray_bootstrap_config.yaml  # or Ray's head asks the clouds' metadata addresses where it is
echo booted
cat && exit  # while it waits for a child, the shell also reaps orphans
"""


def _ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


class Network:
    def __init__(self, names: Sequence[str], readable: Sequence[Path]) -> None:
        """`readable` has the programs' folders, which a host's own /tmp could otherwise hide."""
        self.addresses = {name: f"10.77.0.{number}" for number, name in enumerate(names, 2)}
        self.readable = [str(folder) for folder in readable if folder.is_relative_to("/tmp")]
        _ip("link set lo up")
        _ip("link add bridge0 up type bridge")
        _ip(f"address add {GATEWAY}/24 dev bridge0")


class Host:
    """It has its own name, network, processes, /tmp and home. The machine's root is read-only."""

    def __init__(self, name: str, network: Network) -> None:
        self.name, self.address = name, network.addresses[name]
        table = "".join(f"{ip} {host}\n" for host, ip in ({"localhost": "127.0.0.1"} | network.addresses).items())
        separate = ("--net", "--mount", "--uts", "--ipc", "--pid", "--mount-proc", "--fork", "--kill-child")
        self._boot = subprocess.Popen(
            ["unshare", *separate, "sh", "-c", _BOOT, "sh", name, table, *network.readable],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if (said := self._boot.stdout and self._boot.stdout.readline()) != "booted\n":
            raise SystemExit(f"The host {name} did not start: {said}")
        [self._init] = psutil.Process(self._boot.pid).children()
        self.home = Path(f"/proc/{self._init.pid}/root/tmp/home")
        _ip(f"link add {name} up master bridge0 type veth peer name eth0 netns {self._init.pid}")
        for command in ("link set lo up", f"address add {self.address}/24 dev eth0", "link set eth0 up"):
            self.run("ip", *command.split())

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_: object) -> None:
        self._boot.communicate()

    def start(
        self, *command: str, variables: Mapping[str, str] | None = None, log: IO[bytes] | None = None
    ) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["nsenter", "--all", f"--target={self._init.pid}", "env", "--chdir=/tmp/home", *command],
            env={"PATH": os.environ["PATH"], "HOME": "/tmp/home", "LANG": "C.UTF-8", **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )

    def run(self, *command: str, variables: Mapping[str, str] | None = None) -> None:
        with tempfile.TemporaryFile() as log:  # not a pipe, which a server would keep open
            if self.start(*command, variables=variables, log=log).wait():
                log.seek(0)
                raise SystemExit(f"A command failed on {self.name}: {log.read().decode(errors='replace')}")

    def lose(self) -> None:
        """The link goes first, so that no other host hears a connection close."""
        _ip(f"link set {self.name} down")
        self._init.kill()

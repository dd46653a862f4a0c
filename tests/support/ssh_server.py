"""The system's sshd on loopback, with throwaway keys and a throwaway home, behind a link that can be cut.

As a program, `ssh_server.py FOLDER` prints "ready", and then answers each line "cut", "stall" or "restore" with "done".

  FOLDER/bin/ssh        the system's client with FOLDER/config, by which every name leads to this server
  FOLDER/home           the home there; its .profile is read at each login
  FOLDER/path           all that is in PATH there
  FOLDER/sshd.log

Some host names are special:
  locked*     its key has the passphrase "open sesame"
  password    asks for a password
  stranger    its host key is not known
  impostor    another host key is known for it
  behind      is reached through a jump host
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

SSHD = Path("/usr/sbin/sshd")
TOOLS = ("chmod", "grep", "head", "mkdir", "mv", "rm", "sh", "uname", "wc")


class SshServer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "home"
        self.bytes_up = 0
        self.bytes_down = 0
        self.drops = 0  # So many of the next connections are closed before the banner.
        self._refusing = False
        self._flowing = threading.Event()
        self._flowing.set()
        self._lock = threading.Lock()
        self._sockets: list[socket.socket] = []
        self._servers: list[subprocess.Popen[bytes]] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        for name in ("bin", "home", "path"):
            (folder / name).mkdir(parents=True)
        self._set_up_server()
        self._set_up_client()
        threading.Thread(target=self._accept, daemon=True).start()

    def install(self, recorder: Path) -> None:
        (self.folder / "path/loadline-cli").symlink_to(recorder)

    def search_path(self) -> str:
        """The PATH with which `ssh` leads here."""
        return f"{self.folder}/bin:{os.environ['PATH']}"

    def configure(self, text: str) -> None:
        """Puts `text` first in the client's config, where it wins."""
        config = self.folder / "config"
        config.write_text(text + "\n" + config.read_text())

    def start_daemon(self, *options: str) -> int:
        """Starts an sshd that listens by itself, as only such a one applies MaxStartups. Returns its port."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        ready = self.folder / "daemon.pid"
        daemon = subprocess.Popen([SSHD, "-D", "-f", self.folder / "sshd_config", "-E", self.folder / "daemon.log",
                                   f"-oListenAddress=127.0.0.1:{port}", f'-oPidFile="{ready}"', *options])
        self._servers.append(daemon)
        while not ready.exists():
            assert daemon.poll() is None
            time.sleep(0.01)
        return int(port)

    def cut(self) -> None:
        """Breaks the connections, and each new one until restore()."""
        with self._lock:
            self._refusing = True
            for end in self._sockets:
                _hang_up(end)

    def stall(self) -> None:
        self._flowing.clear()

    def restore(self) -> None:
        self._refusing = False
        self._flowing.set()

    def close(self) -> None:
        self.cut()
        self._flowing.set()
        _hang_up(self._listener)
        for end in (self._listener, *self._sockets):
            end.close()
        for server in self._servers:
            server.terminate()
            server.wait()

    def _key(self, name: str, passphrase: str = "") -> str:
        path = self.folder / name
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", path], check=True)
        return path.with_suffix(".pub").read_text()

    def _script(self, name: str, text: str) -> None:
        (self.folder / name).write_text("#!/bin/sh\n" + text + "\n")
        (self.folder / name).chmod(0o700)

    def _set_up_server(self) -> None:
        folder = self.folder
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # As Debian's service does when it starts.
        for tool in TOOLS:
            (folder / "path" / tool).symlink_to(shutil.which(tool) or tool)
        (self.home / ".profile").touch()
        self._script("login", f'cd; PATH="{folder}/path"; . ./.profile; exec sh -c "$SSH_ORIGINAL_COMMAND"')
        (folder / "known_hosts").write_text(f"server {self._key('host_key')}impostor {self._key('other_key')}")
        (folder / "authorized_keys").write_text(self._key("key") + self._key("locked_key", "open sesame"))
        (folder / "sshd_config").write_text(f"""
            HostKey "{folder}/host_key"
            AuthorizedKeysFile "{folder}/authorized_keys"
            ForceCommand exec "{folder}/login"
            SetEnv "HOME={self.home}"
            PermitOpen 127.0.0.1:{self._listener.getsockname()[1]}
            PermitUserRC no
            StrictModes no
            UsePAM no
            KbdInteractiveAuthentication no
        """)

    def _set_up_client(self) -> None:
        folder = self.folder
        self._script("bin/ssh", f'exec "{shutil.which("ssh")}" -F "{folder}/config" "$@"')
        (folder / "config").write_text(f"""
            Host locked*
                IdentityFile "{folder}/locked_key"
            Host password
                PubkeyAuthentication no
            Host stranger
                HostKeyAlias stranger
            Host impostor
                HostKeyAlias impostor
            Host behind
                ProxyJump jump
            Host * !locked*
                IdentityFile "{folder}/key"
            Host *
                HostName 127.0.0.1
                Port {self._listener.getsockname()[1]}
                HostKeyAlias server
                UserKnownHostsFile "{folder}/known_hosts"
                GlobalKnownHostsFile /dev/null
                IdentityAgent none
                KexAlgorithms curve25519-sha256
        """)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                with self._lock:
                    if self._refusing or self.drops > 0:
                        self.drops = max(self.drops - 1, 0)
                        client.close()
                    else:
                        self._serve(client)

    def _serve(self, client: socket.socket) -> None:
        ours, theirs = socket.socketpair()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with theirs:
            command = [str(SSHD), "-i", "-f", f"{self.folder}/sshd_config", "-E", f"{self.folder}/sshd.log"]
            self._servers.append(subprocess.Popen(command, stdin=theirs.fileno(), stdout=theirs.fileno()))
        self._sockets += [client, ours]
        for ends in ((client, ours, True), (ours, client, False)):
            threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source: socket.socket, sink: socket.socket, up: bool) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self._flowing.wait()
                with self._lock:
                    if up:
                        self.bytes_up += len(data)
                    else:
                        self.bytes_down += len(data)
                sink.sendall(data)
        self._flowing.wait()
        _hang_up(sink)


def _hang_up(end: socket.socket) -> None:
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


def main() -> None:
    with contextlib.closing(SshServer(Path(sys.argv[1]))) as server:
        print("ready", flush=True)
        for line in sys.stdin:
            {"cut": server.cut, "stall": server.stall, "restore": server.restore}[line.strip()]()
            print("done", flush=True)


if __name__ == "__main__":
    main()

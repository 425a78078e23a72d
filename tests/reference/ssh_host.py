# SPDX-License-Identifier: LGPL-2.1-or-later
"""An sshd on loopback whose keys and settings are all in one folder, as are its client's."""

import contextlib
import os
import shutil
import socketserver
import subprocess
import threading
from pathlib import Path

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")


def make_key(path):
    """Returns the public key."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


def prepare_for_root():
    """Returns what root's sshd needs in its settings."""
    # The system's service makes this empty folder when it starts, and no setting names another.
    Path("/run/sshd").mkdir(0o755, exist_ok=True)
    # Without PAM, an account whose password is locked cannot use a key either.
    status = subprocess.run(["getent", "shadow", "root"], capture_output=True, check=False)
    return "UsePAM yes" if status.stdout.startswith(b"root:!") else ""


def write_settings(folder, port):
    (folder / "known_hosts").write_text(f"gpu-host {make_key(folder / 'host_key')}")
    make_key(folder / "user_key")
    (folder / "sshd_config").write_text(f"""
        HostKey "{folder}/host_key"
        AuthorizedKeysFile "{folder}/user_key.pub"
        AuthenticationMethods publickey
        StrictModes no
        PermitUserRC no
        SetEnv "HOME={folder}"
        {prepare_for_root() if os.geteuid() == 0 else ""}
    """)
    (folder / "ssh_config").write_text(f"""
        HostName 127.0.0.1
        Port {port}
        HostKeyAlias gpu-host
        UserKnownHostsFile "{folder}/known_hosts"
        GlobalKnownHostsFile /dev/null
        IdentityFile "{folder}/user_key"
        IdentitiesOnly yes
        IdentityAgent none
        BatchMode yes
        KexAlgorithms curve25519-sha256
    """)


@contextlib.contextmanager
def serve(folder):
    """Gives the path of a file for `ssh -F`, with which any host's name leads to this sshd."""

    def run_sshd(connection, *_):
        command = [SSHD, "-i", "-f", folder / "sshd_config", "-E", folder / "sshd.log"]
        subprocess.run(command, stdin=connection, stdout=connection, check=False)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), run_sshd) as server:
        write_settings(folder, server.server_address[1])
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield folder / "ssh_config"
        finally:
            server.shutdown()

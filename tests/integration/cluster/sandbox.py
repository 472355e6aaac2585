"""Namespaces of our own, and the services that every test cluster shares.

Inside, the only network is loopback, /run is a fresh tmpfs, and the host name
and the users are made up. When the script ends, however it ends, the kernel
kills whatever is left in its PID namespace.
"""

import grp
import itertools
import os
import pwd
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path("/run/cluster")
MUNGE_SOCKET = ROOT / "munge" / "socket"
MARIADB_SOCKET = ROOT / "mariadb" / "socket"
HOST = "testhost"
NAMES = ("alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi")
USERS = {name: 61001 + index for index, name in enumerate(NAMES)}
PATIENCE = 300  # Seconds; reached only when something is wrong.
INSIDE = "QBID_IN_SANDBOX"


def wait_for(condition, what, patience=PATIENCE):
    """Return the first true value of condition()."""
    deadline = time.monotonic() + patience
    pause = 0.02
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)
    return value


def run(*command, check=True, **options):
    command = [str(word) for word in command]
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=PATIENCE,
        **options,
    )
    if check and done.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done


def start_daemon(command, log, **options):
    with open(log, "a") as output:
        return subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            **options,
        )


def folder(path, owner="root"):
    path.mkdir(parents=True)
    shutil.chown(path, owner)
    return path


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _overlay(path, text):
    copy = ROOT / Path(path).name
    copy.write_text(text)
    run("mount", "--bind", copy, path)


def _furnish():
    os.umask(0o022)
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    for name in list(os.environ):
        if name.startswith(("SLURM_", "SBATCH_", "SQUEUE_", "SACCT_", "LUA_")):
            del os.environ[name]
    run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
    ROOT.mkdir()
    os.environ["TMPDIR"] = str(folder(ROOT / "tmp"))
    (ROOT / "tmp").chmod(0o1777)
    socket.sethostname(HOST)
    run("ip", "link", "set", "lo", "up")
    # Slurm resolves names with AI_ADDRCONFIG, which ignores 127.0.0.1.
    run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    _overlay("/etc/hosts", f"127.0.0.1 {HOST} localhost\n")
    accounts = [user for user in pwd.getpwall() if user.pw_name in ("root", "slurm")]
    accounts += [(name, "x", uid, uid, "", "/", "/bin/sh") for name, uid in USERS.items()]
    groups = [(name, grp.getgrnam(name).gr_gid) for name in ("root", "slurm")]
    groups += USERS.items()
    _overlay("/etc/passwd", "".join(":".join(map(str, user)) + "\n" for user in accounts))
    _overlay("/etc/group", "".join(f"{name}:x:{gid}:\n" for name, gid in groups))


def enter():
    """Run the calling script again, inside the sandbox."""
    if INSIDE in os.environ:
        _furnish()
        return
    if os.geteuid() != 0:
        sys.exit("The private Slurm cluster needs root, for its namespaces and users.")
    os.environ[INSIDE] = "1"
    namespaces = ["--net", "--uts", "--ipc", "--pid", "--mount", "--mount-proc"]
    # The shell stays as process 1, where it reaps Slurm's orphans.
    init = ["sh", "-c", '"$@"; exit $?', "init"]
    unshare = ["unshare", *namespaces, "--fork", "--kill-child"]
    tied_to_parent = ["setpriv", "--pdeathsig", "KILL"]
    os.execvp("setpriv", [*tied_to_parent, *unshare, *init, sys.executable, "-B", *sys.argv])


def enter_or_skip():
    """For a benchmark, which Meson counts as skipped by this status."""
    if os.geteuid() != 0:
        print("Skipped: the private Slurm clusters need root.")
        sys.exit(77)
    enter()


def start_munge():
    home = folder(MUNGE_SOCKET.parent)
    key = home / "key"
    key.write_bytes(os.urandom(128))
    key.chmod(0o600)
    files = [f"--{name}-file={home / name}" for name in ("key", "pid", "log", "seed")]
    start_daemon(["munged", "--foreground", f"--socket={MUNGE_SOCKET}", *files], home / "output")
    wait_for(MUNGE_SOCKET.exists, "munged")


class Accounting:
    """A slurmdbd with a database of its own, in the sandbox's one MariaDB."""

    _ports = itertools.count(6819)

    def __init__(self):
        self.port = next(self._ports)
        self.home = folder(ROOT / f"slurmdbd-{self.port}", "slurm")
        self.daemon = None
        settings = self.home / "slurmdbd.conf"
        settings.write_text(
            f"""
AuthInfo=socket={MUNGE_SOCKET}
DbdHost={HOST}
DbdPort={self.port}
SlurmUser=slurm
PidFile={self.home}/slurmdbd.pid
MessageTimeout=100
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=slurm
StorageLoc=slurm_{self.port}
"""
        )
        settings.chmod(0o600)
        shutil.chown(settings, "slurm")
        # Debian 13's slurmdbd dies at its first query if it has to create the database.
        create = f"--execute=CREATE DATABASE slurm_{self.port}"
        run("mariadb", "--no-defaults", f"--socket={MARIADB_SOCKET}", create)

    def start(self):
        log = self.home / "slurmdbd.log"
        environment = {**os.environ, "SLURM_CONF": str(self.home / "slurm.conf")}
        self.daemon = start_daemon(["slurmdbd", "-D"], log, env=environment)
        wait_for(lambda: listens(self.port) or self.daemon.poll() is not None, "slurmdbd")
        if self.daemon.poll() is not None:
            raise RuntimeError("slurmdbd has ended:\n" + log.read_text())

    def kill(self):
        self.daemon.kill()
        self.daemon.wait()


def start_accounting():
    """Start MariaDB and a slurmdbd, on their usual ports. Returns the latter."""
    home = folder(MARIADB_SOCKET.parent, "slurm")
    server = ["--no-defaults", f"--datadir={folder(home / 'data', 'slurm')}", "--user=slurm"]
    server += ["--innodb-log-file-size=16M", "--innodb-use-native-aio=0"]
    # Without the system tables slurmdbd has no stored procedures. `sacctmgr add
    # user` then succeeds and does nothing, and there is no fair share.
    run("mariadb-install-db", *server, "--skip-test-db")
    places = [f"--socket={MARIADB_SOCKET}", f"--pid-file={home / 'mariadb.pid'}"]
    access = ["--bind-address=127.0.0.1", "--skip-grant-tables"]
    start_daemon(["mariadbd", *server, *places, *access], home / "mariadb.log")
    wait_for(lambda: listens(3306), "MariaDB")
    accounting = Accounting()
    accounting.start()
    return accounting

"""A PostgreSQL server on loopback, which is thrown away with all that it holds."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path


def find_programs() -> Path | None:
    """The folder of PostgreSQL's programs. Debian keeps them off the path."""
    folders = [os.environ.get("PATH", ""), *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = shutil.which("initdb", path=os.pathsep.join(folders))
    return Path(found).resolve().parent if found else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def throwaway_server(programs: Path, superuser: str) -> Iterator[str]:
    """Gives its `host:port`. It takes any password."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    account = "postgres" if is_root else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if account:
            shutil.chown(folder, account)
        run = partial(subprocess.run, check=True, capture_output=True, cwd=folder, user=account)
        cluster = ["-D", folder, "-U", superuser, "-A", "trust", "-E", "UTF8", "--locale=C", "-N"]
        run([programs / "initdb", *cluster])
        port = free_port()
        control = [programs / "pg_ctl", "-D", folder, "--wait", "--timeout=120"]
        run([*control, "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k '{folder}'", "start"])
        try:
            yield f"127.0.0.1:{port}"
        finally:
            run([*control, "-m", "immediate", "stop"])

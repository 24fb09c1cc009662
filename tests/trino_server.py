"""A real Trino on loopback, with its TPC-H catalog and one in memory.

`python -m tests.trino_server PORT` keeps one running, for an evaluation.
"""

import os
import signal
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import trino

from tests.servers import free_port, patiently, running

VARIABLE = "SORGU_TEST_TRINO"  # the path of conda-forge's trino-server

FILES = {
    "node.properties": "node.environment=test\nnode.id=one\nnode.bind-ip=127.0.0.1\n"
    "node.internal-address=127.0.0.1",
    "jvm.config": "-Xmx1500M\n-XX:TieredStopAtLevel=1\n-Djdk.attach.allowAttachSelf=true\n"
    "-Dfile.encoding=UTF-8",
    "config.properties": "coordinator=true\nhttp-server.http.port={port}\n"
    "discovery.uri=http://127.0.0.1:{port}\nplugin.dir={folder}/plugins",
    "catalog/tpch.properties": "connector.name=tpch\ntpch.column-naming=STANDARD",
    "catalog/memory.properties": "connector.name=memory",
}


def administer(port, *statements):
    """Run statements past the guard. Returns the last one's rows."""
    with closing(trino.dbapi.connect("127.0.0.1", port, "boss")) as connection:
        return [connection.cursor().execute(sql).fetchall() for sql in statements][-1]


@contextmanager
def server(port=None):
    launcher, port = Path(os.environ[VARIABLE]), port or free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for made in ("etc/catalog", "plugins"):
            (folder / made).mkdir(parents=True)
        for file, text in FILES.items():
            (folder / "etc" / file).write_text(text.format(port=port, folder=folder))
        for plugin in ("tpch", "memory"):  # loading all fifty takes most of a start
            source = launcher.parents[1] / "opt/trino-server/plugin" / plugin
            (folder / "plugins" / plugin).symlink_to(source)
        with_java = os.environ | {"PATH": f"{launcher.parent}{os.pathsep}{os.environ['PATH']}"}
        places = f"--etc-dir={folder}/etc", f"--data-dir={folder}/data"
        with running("bash", launcher, "run", *places, env=with_java):
            patiently(administer, port, "SELECT count(*) FROM tpch.tiny.region")
            yield port


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server stops too
    with suppress(KeyboardInterrupt), server(int(sys.argv[1])):
        print("Trino is ready.", flush=True)
        signal.pause()

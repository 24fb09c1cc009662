"""Real database servers on loopback, and throwaway databases in them."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

import pytest
import sqlalchemy as sa
import tenacity

from sorgu.database.result import as_record
from sorgu.evals.bench.postgres import find_programs, free_port, throwaway_server

PASSWORD = "hunter2"
AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@tenacity.retry(wait=tenacity.wait_fixed(0.1), stop=tenacity.stop_after_delay(120), reraise=True)
def patiently(action, *arguments):
    return action(*arguments)


@contextmanager
def running(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet | options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def owner(url):
    """A connection that may write, and commits each statement."""
    url = sa.make_url(url)
    drivers = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}
    url = url.set(drivername=drivers.get(url.drivername, url.drivername))
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        if url.drivername != "duckdb":
            connection.execution_options(isolation_level="AUTOCOMMIT")
        yield connection.execution_options(no_parameters=True)
        connection.commit()


def administer(url, script):
    """Run statements, one to a line, as the owner. Returns the last one's rows."""
    with owner(url) as connection:
        for line in script.strip().splitlines():
            if "mysql" in connection.engine.url.drivername:  # "name" is `name` there
                line = re.sub(r"('[^']*')|\"", lambda found: found[1] or "`", line)
            result = connection.exec_driver_sql(line)
            rows = result.all() if result.returns_rows else None
        return rows


def rows_of(url, sql):
    """What the engine itself gives for a query, with lists and JSON as sorgu writes them."""
    with owner(url) as connection:
        return [as_record(row) for row in connection.exec_driver_sql(sql)]


@contextmanager
def postgres():
    with throwaway_server(find_programs() or program("initdb"), "boss") as address:
        url = f"postgresql://boss:{PASSWORD}@{address}"
        yield url, f"{url}/postgres"


@contextmanager
def mariadb():
    server, port = program("mariadbd", "/usr/sbin"), free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-defaults", f"--datadir={folder}/data"]
        if AS_ROOT:
            options.append("--user=root")
        options += ["--innodb-flush-log-at-trx-commit=0", "--innodb-log-file-size=16M"]
        setup = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(
            [program("mariadb-install-db"), *options, *setup], check=True, capture_output=True
        )
        options += [f"--socket={folder}/socket", "--character-set-server=utf8mb4"]
        with running(server, *options, "--bind-address=127.0.0.1", f"--port={port}"):
            patiently(administer, root := f"mysql://root@127.0.0.1:{port}", "SELECT 1")
            boss = (
                f"GRANT ALL ON *.* TO boss@localhost IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION"
            )
            administer(root, boss)
            yield f"mysql://boss:{PASSWORD}@127.0.0.1:{port}", root

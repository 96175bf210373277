"""Throwaway MySQL and MariaDB servers, which listen only on a Unix socket."""

import atexit
import getpass
import os
import shutil
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import pytest

PROGRAMS = {"mysql": "mysqld", "mariadb": "mariadbd"}


def find(dialect):
    name = PROGRAMS[dialect]
    for folder in [*os.get_exec_path(), "/usr/sbin"]:
        program = shutil.which(name, path=folder)
        # MariaDB also installs itself as mysqld.
        if program and Path(program).resolve().name == name:
            return Path(program).resolve()
    pytest.skip(f"The server {name} is not on the PATH")


@cache
def socket_of(dialect):
    """Start a server that ends with this process, and return its socket."""
    program = find(dialect)
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    data, socket, log = folder / "data", folder / "socket", folder / "log"
    data.mkdir()
    command = [
        program,
        "--no-defaults",
        f"--user={getpass.getuser()}",
        f"--datadir={data}",
        f"--tmpdir={folder}",
        f"--log-error={log}",
        "--innodb-flush-log-at-trx-commit=0",
    ]
    if dialect == "mysql":
        subprocess.run([*command, "--initialize-insecure"], check=True)
        command += ["--mysqlx=OFF", "--skip-log-bin"]
    else:  # It has no table of users. Only this user can enter the folder.
        command.append("--skip-grant-tables")
    command += ["--skip-networking", f"--socket={socket}"]
    server = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    atexit.register(server.wait)
    atexit.register(server.kill)
    deadline = time.monotonic() + 120
    while not socket.exists():
        if server.poll() is not None or time.monotonic() > deadline:
            pytest.fail(f"{program} did not start:\n{log.read_text()}")
        time.sleep(0.05)
    return str(socket)


class Connection:
    """A connection that has ``execute``, as those of the other databases do."""

    def __init__(self, dialect):
        pymysql = pytest.importorskip("pymysql")
        self._connection = pymysql.connect(
            unix_socket=socket_of(dialect), user="root", autocommit=True
        )
        self.cursor, self.close = self._connection.cursor, self._connection.close
        self.execute("CREATE DATABASE IF NOT EXISTS temp CHARACTER SET utf8mb4")
        self.execute("USE temp")

    def execute(self, query, parameters=None):
        cursor = self.cursor()
        cursor.execute(query, parameters)
        return cursor

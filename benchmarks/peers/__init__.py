"""The libraries that are compared, each served by a process of its own.

A process can be stopped when it takes too long, and one protocol serves Python, Java
and R. The server first prints its version, then answers each line with a line:

    load ROWS TRAINING CLASSES LEAVES K1,K2,... PATH    ready
    fit                                                 the least seconds of one turn
    assess                                              ACCURACY LEAVES [SECONDS]

PATH holds little-endian float64, row by row: the columns, then the class. The first
TRAINING rows are for fitting and the others for the accuracy. K is each column's number
of categories, or 0 for numbers. LEAVES, in a request, is the size of our own tree, for
a library that must be told one. SECONDS is the time of a fit with its conversions, if
"fit" leaves these out.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDER = Path(__file__).parent
OURS, YARDSTICK = "sklearn-c45", "scikit-learn"
TITLES = {
    OURS: "sklearn-c45",
    YARDSTICK: "scikit-learn",
    "j48": "J48",
    "c50": "C5.0",
    "ydf": "YDF",
    "lightgbm": "LightGBM",
    "onedal": "oneDAL exact",
    "onedal-hist": "oneDAL histogram",
}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class PeerError(Exception):
    """The library is not installed, or has failed."""


def command_for(name, weka_jar, rscript):
    if name == "j48":
        return ["java", "-XX:+UseSerialGC", "-cp", weka_jar, FOLDER / "ServeJ48.java"]
    if name == "c50":
        return [rscript, FOLDER / "serve_c50.R"]
    return [sys.executable, "-m", "peers.serve_python", name]


class Peer:
    """A library's server, which is started again after a failure."""

    def __init__(self, command, limit):
        self.command, self.limit = command, limit
        self.start()

    def start(self):
        try:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=FOLDER.parent,
                env=os.environ | ONE_THREAD,
                text=True,
            )
        except FileNotFoundError as error:
            raise PeerError(error) from error
        self.version = self._read(timeout=None)

    def stop(self):
        self.process.kill()
        self.process.communicate()

    def ask(self, request):
        """Return the answer, or raise TimeoutError or PeerError."""
        if self.process.returncode is not None:
            self.start()
        print(request, file=self.process.stdin, flush=True)
        return self._read(self.limit)

    def _read(self, timeout):
        with ThreadPoolExecutor(1) as reader:
            try:
                answer = reader.submit(self.process.stdout.readline).result(timeout)
            except BaseException:
                self.process.kill()
                self.process.wait()
                raise
        if not answer:
            raise PeerError(f"its process ended with status {self.process.wait()}")
        return answer.strip()

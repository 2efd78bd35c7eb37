"""Loaded by every Python process of an instrumented run, inside the sandbox. It reports which lines ran."""

from __future__ import annotations

import atexit
import importlib
import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

FOLDER = os.path.dirname(__file__)
POLL_SECONDS = 0.1


def write_report(job: dict[str, Any], measurement: Any) -> None:
    data = measurement.get_data()
    name = f"{os.getpid()}-{time.monotonic_ns()}.py.lcov"
    with open(os.path.join(job["reports"], name), "w", encoding="utf-8") as report:
        for file in job["files"]:
            report.write(f"SF:{file}\n")
            report.writelines(f"DA:{line},1\n" for line in data.lines(file) or [])
            report.write("end_of_record\n")


def start(job: dict[str, Any]) -> None:
    # Last, so that a project which has its own coverage.py gets the version that it expects.
    sys.path.append(job["library"])
    coverage: Any = importlib.import_module("coverage")
    sys.path.remove(job["library"])
    ours = coverage.Coverage(data_file=None, config_file=False, include=job["files"])
    ours.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer", "trace-changed"])
    save, leave = coverage.Coverage.save, os._exit

    def report(measurement: Any = ours) -> None:
        with suppress(Exception):
            write_report(job, measurement)

    def save_and_report(measurement: Any) -> None:
        save(measurement)
        report(measurement)

    def report_and_leave(status: int) -> None:
        report()
        leave(status)

    def report_and_die(number: int, _frame: object) -> None:
        report()
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    def await_last_call() -> None:
        while not os.path.exists(job["lastCall"]):
            time.sleep(POLL_SECONDS)
        report()

    # The project's own measurement, such as pytest-cov's, pauses ours. So its lines are taken too.
    coverage.Coverage.save = save_and_report
    # A forked child, such as multiprocessing's, leaves by this door.
    setattr(os, "_exit", report_and_leave)  # noqa: B010
    atexit.register(report)
    signal.signal(signal.SIGTERM, report_and_die)
    # A thread can upset a test, so only a run with services has one.
    if os.environ.get("PATCHASSAY_LAST_CALL"):
        threading.Thread(target=await_last_call, daemon=True).start()
    ours.start()


def load_hidden_module() -> None:
    """Runs the `sitecustomize` that this one hides, if there is one."""
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    own = sys.modules.pop(__name__)
    with suppress(ImportError):
        importlib.import_module(__name__)
    sys.modules.setdefault(__name__, own)


with suppress(Exception), open(os.path.join(FOLDER, "job.json"), encoding="utf-8") as job_file:
    start(json.load(job_file))
load_hidden_module()

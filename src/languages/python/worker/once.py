"""Calls a probe on one input, with no verifier. It reads a request from one file, and writes an answer to another."""

import json
import os
import subprocess
import sys
from pathlib import Path

from patchassay_worker.answer import answer_for
from patchassay_worker.load import load
from patchassay_worker.watch import start_watchers

request = json.loads(Path(sys.argv[1]).read_bytes())
answer_file = Path(sys.argv[2])
watchers = start_watchers(request.get("watch", {}))
probe = load(os.path.join(os.environ["CASE_DIR"], request["call"]), request.get("name", "probe"))
subprocess.run(request.get("reset", ":"), shell=True, check=True)
for watcher in watchers.values():
    watcher.loaded()
# This answer stands if the call ends the process.
answer_file.write_text('{ "died": "crash" }')
answer_file.write_text(json.dumps(answer_for(probe, request["input"], 0, watchers)))
os._exit(0)

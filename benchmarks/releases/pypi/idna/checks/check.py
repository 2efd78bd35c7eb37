"""Prints VULNERABLE if an input of the named list costs more than 100 ms of CPU, refused or not."""

import json
import signal
import sys
import time
from pathlib import Path

from probe import probe

# A slow call is not waited for.
signal.signal(signal.SIGPROF, signal.default_int_handler)

for value in json.loads(Path(sys.argv[1]).read_bytes()):
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, 0.15)
    try:
        probe(value)
    except KeyboardInterrupt:
        print("Stopped")
    except Exception as error:
        print("Refused:", type(error).__name__)
    signal.setitimer(signal.ITIMER_PROF, 0)
    if time.process_time() - start > 0.1:
        print("VULNERABLE")
print("CHECKED")

"""The worker for Python probes and judges. It runs inside the sandbox, and speaks as protocol.ts describes."""

import sys

from patchassay_worker.serve import serve

serve(int(sys.argv[1]), int(sys.argv[2]))

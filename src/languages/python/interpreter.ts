/** The tree's own virtual environment, if it has one. */
export const PYTHON =
  '$(ls .venv/bin/python3 venv/bin/python3 2>/dev/null | head -n 1 | grep . || echo python3)';

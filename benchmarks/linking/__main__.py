"""`python -m benchmarks.linking [KIND...]`: only some kinds of link."""

import sys
import tempfile
from pathlib import Path

from benchmarks.linking import KINDS, linking

with tempfile.TemporaryDirectory() as folder:
    linking(Path(folder), sys.argv[1:] or KINDS)

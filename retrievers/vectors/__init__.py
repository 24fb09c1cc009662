"""Embedders, their cache, and vector stores."""

import os
import sys

# On macOS, the wheels of faiss and torch each bundle an OpenMP runtime. The second to start aborts
# the process unless it is allowed, and then crashes it unless both keep to one thread
# (faiss-wheels#73, pytorch#149201). This runs before the package imports either.
if sys.platform == "darwin":
    os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
    os.environ.setdefault("OMP_NUM_THREADS", "1")

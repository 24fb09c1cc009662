"""Where sorgu keeps its files."""

import os
from pathlib import Path

import platformdirs

DATA = Path(__file__).with_name("data")  # what the package ships


def cache_folder() -> Path:
    """Indexes and converted models. All of it can be rebuilt."""
    return Path(os.environ.get("SORGU_CACHE") or platformdirs.user_cache_path("sorgu"))


def data_folder() -> Path:
    """What users asked sorgu to remember."""
    return Path(os.environ.get("SORGU_DATA") or platformdirs.user_data_path("sorgu"))

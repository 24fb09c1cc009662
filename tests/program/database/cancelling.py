import threading
import time

import pytest

from sorgu.errors import CancelledError
from sorgu.progress import watching


def assert_cancel_stops(database, sql, after=0.3):
    """`sql` must be one that would run until the database's time limit."""
    stop, start = threading.Event(), time.monotonic()
    threading.Timer(after, stop.set).start()
    with watching(print, stop), pytest.raises(CancelledError):
        database.run(sql)
    assert time.monotonic() - start < database.timeout / 3

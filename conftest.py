"""Settings for every test: no progress bars, and property tests that always try the same cases."""

import os

from hypothesis import settings

os.environ["TQDM_DISABLE"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

"""The time and memory of each chapter in Binder: another name for ``python -m tools.binder``."""

import runpy

if __name__ == "__main__":
    runpy.run_module("tools.binder", run_name="__main__")

"""Rehearse the Binder launch: ``python -m tools.binder [PAGE ...]``.

``image`` does what repo2docker does with binder/, without Docker. Then ``reading`` does in a
browser what a reader does, and ``rehearsal`` measures it. Screenshots go to _build/binder.
"""

"""How the results of Part II are computed quickly. Tests hold each equal to its plain form.

- ``searches`` finds the partitions of least risk: among all ``partitions``, or along a ``line``.
- ``laws`` runs an algorithm on all ``samples``, and ``expectations`` turns that law into stab.
- ``runs`` makes many runs of Lloyd's algorithm at once.
- ``means`` finds the centres of parts, and ``pairing`` pairs off the parts of two clusterings.
- ``ties`` says when two floats stand for the same number.
"""

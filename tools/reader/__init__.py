"""The reader's notebooks, derived from the pages of the book.

Jupyter sees one notebook at a time, so it can neither follow a label to another chapter nor know a
box's number. This package does that part of Sphinx's work, without Sphinx:

``myst`` reads a page's text into blocks, ``generated`` writes out the parts that Sphinx generates,
``book`` numbers the boxes and finds where each label leads, and ``notebooks`` writes a page for one
of the ``editions``.
"""

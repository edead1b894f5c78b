"""How the exact results of Part I are computed quickly.

The plain definitions fit the learner again for every pair of neighbours. Here it is fitted once on
each sample (``samples``) and its losses are kept in a table (``tables``). The rest is arithmetic on
whole arrays: ``comparisons`` gives the change between two samples, ``worst_case`` takes the
largest, and ``sums`` averages. Fractions are held as whole numbers over one denominator, so nothing
is rounded.
"""

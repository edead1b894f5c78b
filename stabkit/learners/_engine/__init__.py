"""How the exact results of Part I are computed quickly.

The plain definitions fit the learner again for every pair of neighbours. Here it is fitted once on
each sample (``samples``) and its losses are kept in a table (``tables``). The rest is arithmetic on
whole arrays: ``comparisons`` gives the change between two samples, ``worst_case`` takes the
largest, and ``sums`` averages.

If the losses and masses are simple fractions, or floats that stand for such, they are held as whole
numbers over one denominator and the arithmetic is exact. Otherwise it is done in floats, and the
result comes without its fraction (``columns``).
"""

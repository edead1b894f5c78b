"""Other people's objects: sources of data, tables and scikit-learn estimators."""

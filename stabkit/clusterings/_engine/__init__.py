"""How the results of Part II are computed quickly."""

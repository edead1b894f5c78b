"""How the exact results of Part I are computed quickly."""

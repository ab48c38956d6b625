"""Normalize a gene expression table and find its biclusters. Arrays and DataFrames are genes x samples."""

import lazy_loader

__version__ = "0.2.0"

# The public names stand in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

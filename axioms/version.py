"""The version of the distribution, which every stored file records."""

__version__ = "0.3.0"

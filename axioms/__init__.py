from axioms.version import __version__ as __version__

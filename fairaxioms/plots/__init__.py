"""Figures. Each function returns a matplotlib Figure, and none touches pyplot or rcParams."""

from fairaxioms.plots.saving import figure_bytes, plot_format, save_figure

__all__ = ["figure_bytes", "plot_format", "save_figure"]

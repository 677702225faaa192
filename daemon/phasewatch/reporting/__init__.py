"""Figures, colors and HTML reports."""

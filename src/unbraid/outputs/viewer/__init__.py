"""The chat as one web page that needs nothing else."""

from unbraid.outputs.viewer.page import notebook_html, render_html, write_html

__all__ = ["notebook_html", "render_html", "write_html"]

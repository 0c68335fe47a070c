"""Tables of any layout, with columns of any name."""

"""An expedition in words and pictures. Its battles are told and drawn by combat's own view."""

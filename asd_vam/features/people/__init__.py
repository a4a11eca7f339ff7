"""Faces, bodies and hands, and the features drawn from them."""

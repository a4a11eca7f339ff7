"""Pixel, object and semantic feature maps, their catalogue and their cache."""

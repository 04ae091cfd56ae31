"""Clustering: how well k-means recovers the classes."""

"""The pins of every release, side by side."""

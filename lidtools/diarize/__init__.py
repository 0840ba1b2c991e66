"""Two-speaker segmentation and purification."""

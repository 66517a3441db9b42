"""File-based catalogs, their upgrade graphs, and the routes that the Jobs would take through them."""

"""From values files to the objects that the chart renders."""

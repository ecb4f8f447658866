"""Speed on this machine, as ratios from one run."""

"""Draws the HTML reports of sweeps and runs."""

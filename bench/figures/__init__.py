"""What bench/faceoff measures, checks, tabulates and draws."""

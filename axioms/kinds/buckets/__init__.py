"""Rules that give a share to each bucket of people with one group and one probability."""

"""Which is better, on one problem or a suite?"""

"""How many runs or problems does an experiment need?"""

"""All that a config implies, known before anything runs. The files follow the data:

parts > filtering > datasets > trained, imported > evaluations > comparisons > views > results
"""

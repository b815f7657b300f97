"""How much data does a learner need to get a phonological process right?"""

"""A learner of ordered, readable rules, by minimum description length.

learner     RuleLearner: fits, prints its grammar, and predicts by compiling what it printed
inventory   segments as numbers
classes     natural classes as bit sets, and their cost in bits
alignment   what each segment and gap of an input must become
tape        all the words end to end, at one stage of a derivation
evidence    the training pairs, and how far a tape is from them
changes     what a rule may do at a site
rule        a rule: where it applies, and its cost
contexts    the neighbours of a rule in the search, scored all at once
search      the best rule for one change
induction   the best ordered grammar
printing    rules as text
"""

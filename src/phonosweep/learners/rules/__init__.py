"""A learner of ordered, readable rules, by minimum description length.

learner     RuleLearner: fits, prints its grammar, and predicts by compiling what it printed
inventory   segments as numbers
classes     natural classes as bit sets, and what it costs to name one
alignment   what each segment and gap of an input must become
tape        all the words end to end, at one stage of a derivation
evidence    the training pairs, and how far a tape is from them
changes     what a rule may do at a site
rule        a rule, and where it applies
prior       the cost of rules and of exceptions
problem     what a rule is worth, for one change at one stage
contexts    the neighbours of a rule in the search, scored all at once
search      the best rule for one change
induction   the best ordered grammar
printing    rules as text
"""

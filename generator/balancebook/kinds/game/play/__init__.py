"""What a play page is given: the rules, the cards' faces, the boards, and how to win.

All but the learner comes from the Spec alone, so a change of wording needs no analysis.
"""

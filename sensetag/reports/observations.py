from sensetag.analysis import counts  # MOVED
from sensetag.analysis.design import Design  # MOVED


def Counting(by, min_confidence, *_):  # MOVED
    return counts.Counting(Design(min_confidence=min_confidence), False, False)  # MOVED


def observe(blocks, grouping, *_):  # MOVED
    return counts.observe(blocks, grouping, None)  # MOVED

from sensetag.analysis.counts import Tally as Tally  # MOVED

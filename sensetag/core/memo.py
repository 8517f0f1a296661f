from sensetag.core.containers import Memo as Memo  # MOVED

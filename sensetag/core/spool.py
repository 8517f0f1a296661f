from sensetag.core.containers import Spool as Spool  # MOVED

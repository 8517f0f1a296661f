from sensetag.core.files import decode as decode  # MOVED

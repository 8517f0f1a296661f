from sensetag.core.storage import checksum as checksum  # MOVED

def confidences_of(path, scores, lengths, decoder, temperature=1):  # type: ignore  # MOVED
    return decoder.confidences(path, scores, lengths, temperature)  # MOVED

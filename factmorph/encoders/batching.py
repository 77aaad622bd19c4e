"""Batches for an encoder."""

_TOKENS_PER_BATCH = 2048


def by_length(lengths: list[int]) -> list[list[int]]:
    """Group positions by similar length, so that little time goes on padding."""
    batches: list[list[int]] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[position] > _TOKENS_PER_BATCH:
            batches.append([])
        batches[-1].append(position)
    return batches

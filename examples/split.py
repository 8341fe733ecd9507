"""Round every share down, and give what is left to the first party."""


def split(sizes, k):
    seats = [size * k // sum(sizes) for size in sizes]
    seats[0] += k - sum(seats)
    return seats

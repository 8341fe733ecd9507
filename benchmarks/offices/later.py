LATER = []

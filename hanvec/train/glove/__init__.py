"""GloVe: count co-occurrences, then fit them."""

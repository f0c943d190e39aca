"""Skip-gram and CBOW by negative sampling."""

"""The correlations of a real table: its pairs, blocks, direct links and principal components."""

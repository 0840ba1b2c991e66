"""Models of recognised phones and words: counts, n-grams, binary trees and durations."""

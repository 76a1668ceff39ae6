"""The objects of masks: their scores, their errors and their classes."""

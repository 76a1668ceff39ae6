"""What ties the package to scikit-learn."""

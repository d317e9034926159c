"""SVM Lab."""

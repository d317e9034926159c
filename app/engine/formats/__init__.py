"""Reading and writing data, documents and models."""

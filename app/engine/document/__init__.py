"""The user's points and settings as one immutable document, and the ways to create one."""
